// A bar chart in SVG.
#include <cmath>

#include "bench/report.hpp"
#include "text.hpp"

namespace spinel::tool {
namespace {

struct Bar {
    std::string label;
    double value;
};

constexpr size_t most_bars = 30, longest_label = 96;

// Anything but printable ASCII becomes a question mark, since a log need not be valid UTF-8.
std::string escaped(const std::string &plain) {
    std::string result;
    for (const unsigned char letter : plain)
        result += letter == '<' || letter == '>' || letter == '&' ? text("&#", int{letter}, ';')
                  : letter < ' ' || letter > '~'                  ? "?"
                                                                  : text(letter);
    return result;
}

// Speed-ups grow from 1x on a logarithmic axis, and percentages from 0 on a linear one.
std::string draw(const std::string &title, const std::vector<Bar> &bars, bool ratios) {
    const auto scaled = [&](double value) { return ratios ? std::log2(value) : value; };
    double low = 0, high = 1;
    size_t letters = 0;
    for (const auto &[label, value] : bars)
        low = std::min(low, scaled(value)), high = std::max(high, scaled(value)),
        letters = std::max(letters, label.size());
    const double left = 24 + 7 * double(letters), span = 420, top = 44, pitch = 22,
                 bottom = top + pitch * double(bars.size()),
                 width = std::max(left + span + 64, 24 + 7.6 * double(title.size()));
    const auto x_of = [&](double place) { return std::round(left + span * (place - low) / (high - low)); };
    const auto write = [](double x, double y, const char *anchor, const std::string &words) {
        return text("<text x=\"", x, "\" y=\"", y, "\" text-anchor=\"", anchor, "\">", escaped(words), "</text>\n");
    };

    std::string svg = text("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"", width, "\" height=\"", bottom + 30,
                           "\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">\n",
                           "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n<g font-size=\"14\">",
                           write(12, 24, "start", title), "</g>\n");
    const double step = ratios ? std::ceil((high - low) / 10) : 0.25 * std::ceil(high / 2);
    for (int tick = int(std::ceil(low / step)); tick * step <= high; ++tick) {
        const double x = x_of(tick * step);
        svg += text("<path d=\"M", x, ' ', top - 4, 'V', bottom, "\" stroke=\"", tick ? "#ddd" : "#555", "\"/>\n")
               + write(x, bottom + 16, "middle",
                       ratios ? text(std::exp2(tick * step), 'x') : text(100 * tick * step, '%'));
    }
    for (double y = top; const auto &[label, value] : bars) {
        const auto [from, to] = std::minmax({x_of(0), x_of(scaled(value))});
        svg += text("<rect x=\"", from, "\" y=\"", y + 2, "\" width=\"", to - from, "\" height=\"", pitch - 7,
                    "\" fill=\"", scaled(value) < 0 ? "#c8651b" : "#2a6fb0", "\"/>\n")
               + write(left - 10, y + 14, "end", label)
               + write(to + 5, y + 14, "start", ratios ? fixed(value, 2) + 'x' : fixed(100 * value, 0) + '%');
        y += pitch;
    }
    return svg + "</svg>\n";
}

} // namespace

std::string chart_of(const Json &report) {
    const bool ratios = report.contains("other");
    const Json &workloads = report["workloads"];
    const bool several = workloads.size() > 1;
    std::vector<Bar> bars;
    const auto add = [&](const std::string &label, const Json &owner, const char *key) {
        if (owner.value(key, 0.) > 0 && bars.size() < most_bars)
            bars.push_back({label.substr(0, longest_label), owner[key]});
    };
    if (several) {
        for (const Json &own : workloads) add(own["name"], own["total"], ratios ? "geometric_mean" : "roofline");
    } else {
        add("Total, weighted by calls", workloads[0]["total"], ratios ? "ratio" : "roofline");
        for (const Json &own : workloads[0]["operations"]) add(own["label"], own, ratios ? "ratio" : "roofline");
    }
    const Json &cpu = report["cpu"];
    return draw(text(ratios ? "Spinel's speed over oneDNN " + report["other"]["version"].get<std::string>()
                            : "Spinel's share of the roofline",
                     several && ratios ? ", geometric means" : "", " (", cpu["kernels"].get<std::string>(),
                     ", threads: ", cpu["threads"], ')'),
                bars, ratios);
}

} // namespace spinel::tool
