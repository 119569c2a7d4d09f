// The three passes of a grouped convolution, as steps. A deconvolution runs the same ones with other roles.
#pragma once

#include "ops/sliding.hpp"

namespace spinel::ops {

// Images have the axes batch, channel (group by group) and space. Filters have group, output channel, input channel
// and space. An image may lack spatial axes of extent 1.
struct Correlation {
    Dim batch, groups, inputs, outputs; // the channels of one group
    Slides slides;
    int output_rank;
    int precision = 24;
    bool winograd = false;

    bool depthwise() const { return groups > 1 && inputs == 1 && outputs == 1; }
    // Whether the passes but the filter's gradient are windows, for an image of this type.
    bool in_windows(DataType type) const {
        return depthwise()
               || (groups > 1 && inputs == Window::group && outputs == inputs && traits(type).precision <= 24);
    }
    bool fits_winograd() const;
    Dims input_dims() const;
    Dims output_dims() const;
    Dims filter_dims() const;

    // Builds the rest of an epilogue over the result, from its sums.
    using Finisher = FunctionRef<void(Value)>;
    // From the input to the output, or from the output back to the input.
    void add_pass(Plan &plan, bool backward, const Contract::Side &image, Contract::Side filter, Finisher finish) const;
    void add_filter_gradient(Plan &plan, const Operand &input, const Operand &output, const Operand &filter) const;
};

} // namespace spinel::ops
