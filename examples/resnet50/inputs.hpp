// Reads the example's files: weights, labels and a photograph.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <stb_image.h>
#include <stb_image_resize.h>
#include <nlohmann/json.hpp>

constexpr int image_side = 224, colors = 3, classes = 1000;

[[noreturn]] inline void fail(const std::string &path, const std::string &cause) {
    throw std::runtime_error(path + ": " + cause);
}

inline std::string read_file(const std::string &path) {
    std::error_code error;
    const auto size = std::filesystem::file_size(path, error);
    if (error) fail(path, error.message());
    std::string bytes(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), size)) fail(path, std::strerror(errno));
    return bytes;
}

// A little-endian 64-bit length, a JSON header of that length, then the tensors' bytes.
class Safetensors {
public:
    explicit Safetensors(const std::string &path) : path_(path), data_(read_file(path)) {
        uint64_t length = 0;
        if (data_.size() <= sizeof length || data_[sizeof length] != '{') fail(path, "not a safetensors file");
        std::memcpy(&length, data_.data(), sizeof length);
        if (length > data_.size() - sizeof length) fail(path, "the file ends inside its header");
        header_ = nlohmann::json::parse(data_.substr(sizeof length, length), nullptr, false);
        if (!header_.is_object()) fail(path, "the header is not valid JSON");
        data_.erase(0, sizeof length + length);
    }

    std::vector<float> tensor(const std::string &name, const std::vector<int64_t> &shape) const try {
        if (!header_.contains(name)) fail(path_, "no tensor " + name + "; expected ResNet-50 with timm's names");
        const auto expect = [&](const char *field, const nlohmann::json &wanted) {
            const auto &found = header_.at(name).at(field);
            if (found != wanted) fail(path_, name + " has " + field + " " + found.dump() + ", not " + wanted.dump());
        };
        expect("dtype", "F32");
        expect("shape", shape);
        std::vector<float> values(std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies()));
        const size_t begin = header_.at(name).at("data_offsets").at(0), size = values.size() * sizeof(float);
        if (begin > data_.size() || size > data_.size() - begin) fail(path_, "the file ends before " + name + " does");
        expect("data_offsets", {begin, begin + size});
        std::memcpy(values.data(), data_.data() + begin, size);
        if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
            fail(path_, name + " holds a NaN or an infinity");
        return values;
    } catch (const nlohmann::json::exception &error) {
        fail(path_, "damaged header entry for " + name + ": " + error.what());
    }

private:
    std::string path_, data_;
    nlohmann::json header_;
};

inline std::vector<std::string> read_labels(const std::string &path) {
    std::istringstream text(read_file(path));
    std::vector<std::string> labels;
    for (std::string line; std::getline(text, line);) labels.push_back(line);
    if (labels.size() != classes)
        fail(path, "expected " + std::to_string(classes) + " labels, one a line, not " + std::to_string(labels.size()));
    return labels;
}

// The photograph's central square, resized and normalized as the model expects, in NHWC order.
inline std::vector<float> read_photo(const std::string &path) {
    constexpr float crop_fraction = 0.95f;
    constexpr float mean[colors] = {0.485f, 0.456f, 0.406f}, deviation[colors] = {0.229f, 0.224f, 0.225f};

    const std::string bytes = read_file(path);
    int width = 0, height = 0;
    const std::unique_ptr<stbi_uc, void (*)(void *)> photo(
        stbi_load_from_memory(reinterpret_cast<const stbi_uc *>(bytes.data()), bytes.size(), &width, &height, nullptr,
                              colors),
        stbi_image_free);
    if (!photo) {
        const char *reason = stbi_failure_reason();
        fail(path, std::string("cannot decode the image: ") + (reason && *reason ? reason : "damaged or cut short"));
    }

    const int crop = std::lround(std::min(width, height) * crop_fraction);
    const stbi_uc *corner = photo.get() + (size_t(height - crop) / 2 * width + (width - crop) / 2) * colors;
    std::vector<stbi_uc> square(image_side * image_side * colors);
    if (!stbir_resize_uint8(corner, crop, crop, width * colors, square.data(), image_side, image_side, 0, colors))
        fail(path, "cannot resize the image");

    std::vector<float> pixels(square.size());
    for (size_t i = 0; i < pixels.size(); ++i)
        pixels[i] = (square[i] / 255.f - mean[i % colors]) / deviation[i % colors];
    return pixels;
}
