// The operations of a graph, and what each kind of them takes.
#pragma once

#include <oneapi/dnnl/dnnl_graph_types.h>

#include <array>
#include <map>
#include <variant>

#include "core/error.hpp"
#include "core/memory_desc.hpp"

namespace spinel::graph {

enum class Kind : uint8_t { SPINEL_GRAPH_OP_KINDS(SPINEL_ENUMERATOR_CPP) };
enum class Attr : uint8_t { SPINEL_GRAPH_OP_ATTRS(SPINEL_ENUMERATOR_CPP) };
const char *name_of(Kind kind);
std::ostream &operator<<(std::ostream &out, Attr attribute);

// An attribute's number says what it takes.
struct AttributeForm {
    std::string_view type; // f32, s64, bool or string
    bool is_list;
};
constexpr AttributeForm form_of(Attr attribute) {
    const int number = int(attribute);
    return {number < 0x30   ? "f32"
            : number < 0x60 ? "s64"
            : number < 0x80 ? "bool"
                            : "string",
            (number >= 0x20 && number < 0x30) || (number >= 0x40 && number < 0x60)};
}

using LogicalTensor = dnnl_graph_logical_tensor_t;

// Empty while the rank is unknown.
inline Shape dims_of(const LogicalTensor &tensor) { return {tensor.dims, size_t(std::max(tensor.ndims, 0))}; }
inline const char *layout_name(const LogicalTensor &tensor) {
    return std::array{"undef", "any", "strided", "opaque"}[tensor.layout_type];
}
inline const char *property_name(const LogicalTensor &tensor) {
    return std::array{"undef", "variable", "constant", "host_scalar"}[tensor.property];
}
bool has_shape(const LogicalTensor &tensor);
bool has_strides(const LogicalTensor &tensor);
bool same(const LogicalTensor &a, const LogicalTensor &b);
// Throws unless the rank and the enumerators are in range.
LogicalTensor checked(const LogicalTensor &tensor);
// Row-major unless it has strides. A scalar gets one axis, and a boolean becomes u8.
MemoryDesc desc_of(const LogicalTensor &tensor);
// From the first element to the end of the last, for a tensor that has strides.
Dim bytes_spanned(const LogicalTensor &tensor);
constexpr DataType storage_type(DataType type) { return type == dnnl_boolean ? dnnl_u8 : type; }

// The kinds of one family share their shapes and their lowering. The first four work point by point.
enum class Family : uint8_t {
    // clang-format off
    unary, gradient, binary, formula,
    decode, view, concat, matmul, convolution, pooling, resampling, reduction, softmax, norm, prelu_gradient,
    end, foreign,
    // clang-format on
};

struct Schema {
    Family family;
    int least_inputs = 1, most_inputs = least_inputs;
    std::vector<Attr> required{};
    dnnl_alg_kind_t algorithm = dnnl_alg_kind_undef;
    int least_outputs = 1, most_outputs = least_outputs;
};

} // namespace spinel::graph

struct dnnl_graph_op {
    using Attr = spinel::graph::Attr;

    size_t id;
    spinel::graph::Kind kind;
    std::string name;
    std::vector<spinel::graph::LogicalTensor> inputs{}, outputs{};
    // Booleans are integers, and strings are in lower case.
    std::map<Attr, std::variant<std::vector<float>, spinel::Dims, std::string>> attributes{};

    const spinel::graph::Schema &schema() const;
    spinel::graph::Family family() const { return schema().family; }
    bool pointwise() const { return family() <= spinel::graph::Family::formula; }
    // Throws unless it has what its kind takes.
    void check() const;
    // Shapes that are known only at execution are not supported, and nor is align_corners.
    bool supported() const;

    // Empty where the attribute is absent.
    template <class T> T list(Attr attribute) const {
        const auto found = attributes.find(attribute);
        return found == attributes.end() ? T() : std::get<T>(found->second);
    }
    float number(Attr attribute, float otherwise = 0) const;
    spinel::Dim integer(Attr attribute, spinel::Dim otherwise = 0) const;
    bool says(Attr attribute, std::string_view word) const { return list<std::string>(attribute) == word; }
    // Counts a negative axis from the end.
    int axis(Attr attribute, spinel::Dim otherwise, size_t rank) const;
    // Where data_format puts the channels.
    int channel_axis(size_t rank) const { return says(Attr::data_format, "ncx") && rank > 1 ? 1 : int(rank) - 1; }
};

namespace spinel::graph {

using Node = dnnl_graph_op;

// Such as `op 3 (MatMul "scores")`.
std::string describe(const Node &node);
int checked_axis(Dim axis, size_t rank);

// Runs `work`, and adds the node's name to any failure. Invalid arguments become `status`.
void blaming(const Node &node, dnnl_status_t status, FunctionRef<void()> work);

} // namespace spinel::graph
