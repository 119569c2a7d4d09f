// oneDNN's verbose mode: what ONEDNN_VERBOSE asks for, and the printing of its lines.
#pragma once

#include <atomic>
#include <string>

#include "core/engine.hpp"

namespace spinel {

enum class Verbose : uint8_t { error = 1, warn = 2, check = 4, dispatch = 8, create = 16, exec = 32 };

// The topics that are on. Every bit is set until the environment has been read.
inline std::atomic<uint8_t> verbose_topics = UINT8_MAX;
// A cheap first test, which `is_verbose` must follow.
inline bool may_be_verbose(Verbose topic) { return verbose_topics.load(std::memory_order_relaxed) & uint8_t(topic); }
// Since 1970.
double milliseconds_now();
// The same if the topic may be on, and else 0.
inline double start_of(Verbose topic) { return may_be_verbose(topic) ? milliseconds_now() : 0; }
// Whether the topic is on and the filter takes `component`, or else `family`.
bool is_verbose(Verbose topic, const char *component, const char *family = nullptr) noexcept;
// 0, 1 or 2.
void set_verbose_level(int level);

// Prints a line of `fields` that happened at `start`, after the heading if it is the first. Without memory, it prints
// nothing.
void print_verbose(double start, FunctionRef<std::string()> fields) noexcept;
// Prints `fields`, followed by the time since `start`.
void print_timed(double start, FunctionRef<std::string()> fields) noexcept;
// The same for the time of `submit`, which on a GPU includes waiting for the work.
EventPtr print_execution(Stream &stream, FunctionRef<EventPtr()> submit, FunctionRef<std::string()> fields);

// The lines of the heading that describe the engines. The API, which knows them all, defines it.
std::vector<std::string> engine_headings();

} // namespace spinel
