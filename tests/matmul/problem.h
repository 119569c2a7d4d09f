// A matmul as plain data, and random ones.
#pragma once

#include "support/attributes.h"
#include "support/product.h"
#include "support/tensor.h"

namespace spinel::test {

struct MatmulProblem {
    Desc src, weights, dst, bias = {};
    Attributes attributes = {};
    Data data = Data::full_range;
    /// The library chooses the layout of the weights, and a reorder puts them in it.
    bool any_weights = false;
    /// The strides are given only at execution, and so are the extents on these axes of dst, and K.
    bool runtime_strides = false;
    int runtime_axes = 0;
    bool runtime_k = false;
};

std::string describe(const MatmulProblem &problem);

struct MatmulTypes {
    Type src, weights, dst;
};

/// The families of documented type combinations.
enum class Family : uint8_t { f32, f64, half, int8, compressed_weights, minifloat };
MatmulTypes random_types(Random &random, Family family);
Family random_family(Random &random);

/// Row-major, with no bias or attributes beyond what the types require.
MatmulProblem plain_matmul(ProductShape shape, MatmulTypes types = {Type::f32, Type::f32, Type::f32});
/// With random batches, broadcasts, layouts and bias.
MatmulProblem random_matmul(Random &random, ShapeClass shape_class, MatmulTypes types,
                            Layouts layouts = Layouts::blocked);
/// The same, with any types and class of shape.
MatmulProblem random_matmul(Random &random, Layouts layouts = Layouts::blocked);
/// Adds any scales and zero points that suit the types.
void add_quantization(Random &random, MatmulProblem &problem);
/// With any types, and any mix of the features above, post-ops, packed weights and a user scratchpad.
MatmulProblem random_full_matmul(Random &random, ShapeClass shape_class);
/// As frameworks ask for it: two dimensions, dense layouts, and the usual quantization and fusions.
MatmulProblem random_common_matmul(Random &random, ShapeClass shape_class, Family family);

} // namespace spinel::test
