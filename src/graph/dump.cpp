#include "graph/dump.hpp"

#include <unistd.h>

#include <cmath>
#include <fstream>
#include <iomanip>

namespace spinel::graph {
namespace {

struct Writer {
    std::ostream &out;
    std::span<const LogicalTensor> ports;

    void list(const auto &items, const char *brackets = "[]") {
        out << brackets[0];
        for (const char *separator = ""; const auto &item : items) out << std::exchange(separator, ", "), write(item);
        out << brackets[1];
    }

    void write(Dim number) { out << number; }
    void write(float number) { // JSON has no infinities
        std::isfinite(number) ? out << number : out << (std::isnan(number) ? "null" : number < 0 ? "-1e39" : "1e39");
    }
    void write(const std::string &words) {
        out << '"';
        for (const unsigned char letter : words)
            letter < ' ' || letter == '"' || letter == '\\'
                ? out << "\\u" << std::hex << std::setw(4) << std::setfill('0') << int(letter) << std::dec
                : out << letter;
        out << '"';
    }

    void write(const LogicalTensor &declared) {
        const auto port = std::ranges::find(ports, declared.id, &LogicalTensor::id);
        const LogicalTensor &tensor = port == ports.end() ? declared : *port;
        out << "\n    {\"id\": " << tensor.id << R"(, "dtype": ")" << dnnl_dt2str(tensor.data_type)
            << R"(", "shape": )";
        const Shape unknown(&runtime_dim, 1);
        list(tensor.ndims < 0 ? unknown : dims_of(tensor)), out << ", \"stride\": ";
        list(has_strides(tensor) ? Shape(tensor.layout.strides, tensor.ndims) : unknown);
        out << R"(, "layout_type": ")" << layout_name(tensor) << R"(", "property_type": ")" << property_name(tensor)
            << "\"}";
    }

    void write(const decltype(Node::attributes)::value_type &entry) {
        const auto [type, is_list] = form_of(entry.first);
        out << '"' << entry.first << R"(": {"type": ")" << type << (is_list ? "[]" : "") << R"(", "value": )";
        if (const auto *numbers = std::get_if<std::vector<float>>(&entry.second))
            is_list ? list(*numbers) : write(numbers->front());
        else if (const auto *integers = std::get_if<Dims>(&entry.second))
            is_list ? list(*integers) : write(integers->front());
        else
            write(std::get<std::string>(entry.second));
        out << '}';
    }

    void write(const Node &node) {
        out << "\n  {\"id\": " << node.id << ", \"name\": ", write(node.name);
        out << R"(, "kind": ")" << name_of(node.kind) << R"(", "attrs": )", list(node.attributes, "{}");
        out << ",\n   \"inputs\": ", list(node.inputs), out << ",\n   \"outputs\": ", list(node.outputs), out << '}';
    }
};

} // namespace

std::atomic<unsigned> &dump_modes() {
    static std::atomic<unsigned> modes = [] {
        const std::string words = text(',', onednn_environment("GRAPH_DUMP"), ',');
        const auto has = [&](const char *word) { return words.find(word) != std::string::npos; };
        return has(",graph,") * dnnl_graph_dump_mode_graph | has(",subgraph,") * dnnl_graph_dump_mode_subgraph;
    }();
    return modes;
}

void dump(dnnl_graph_dump_mode_t mode, const Settings &settings, std::span<const Node> nodes,
          std::span<const LogicalTensor> ports) {
    if (!(dump_modes() & mode)) return;
    static std::atomic<int> count;
    const std::string path = text("graph-", std::to_string(getpid()), '-', std::to_string(++count),
                                  mode == dnnl_graph_dump_mode_graph ? "" : "-partition", ".json");
    std::ofstream file(path);
    file.imbue(std::locale::classic()), file.precision(9);
    file << R"({"version": "3.13.0", "engine_kind": ")" << dnnl_engine_kind2str(settings.engine_kind)
         << R"(", "fpmath_mode": ")" << dnnl_fpmath_mode2str(settings.fpmath_mode)
         << R"(", "fpmath_mode_apply_to_int": ")" << std::boolalpha << settings.fpmath_applies_to_integers
         << R"(", "graph": )";
    Writer{file, ports}.list(nodes), file << "}\n", file.close();
    if (!file) std::fprintf(stderr, "spinel: warning: the graph dump %s could not be written\n", path.c_str());
}

} // namespace spinel::graph
