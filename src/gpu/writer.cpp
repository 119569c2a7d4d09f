#include "gpu/writer.hpp"

#include "core/error.hpp"

namespace spinel::gpu {
namespace {

constexpr Dim narrow_limit = 1 << 30; // indices overshoot their extents, by less than this

// The least multiple of `count` at or below `number`, within which the axis has one offset.
Dim first_alike(const Axis &axis, Dim count, Dim number) {
    return axis.step() ? number : round_down(number, axis.affine() ? count : power_dividing(axis.run(), count));
}

} // namespace

Point Patch::point(Dim number) const {
    Point result = first;
    if (columns.count > 1) result[columns.axis].delta += number % columns.count;
    if (rows.count > 1) result[rows.axis].delta += number / columns.count;
    return result;
}

Texts Access::of(const Texts &all) const {
    Texts own;
    for (Dim i = 0; i < count; ++i) own.push_back(all[first + i * step]);
    return own;
}

Dim access_width(const Generation &generation, const Operand &operand, Run run) {
    if (run.count == 1 || operand.layout.axes[run.axis].step() != 1) return 1;
    const bool misaligned = std::ranges::count(generation.misaligned, operand.buffer);
    Dim multiples = run.count | operand.layout.offset | (misaligned ? ceil_div(8, bits_of(operand.type)) : 0);
    for (const Axis &axis : operand.layout.axes) {
        const bool own = &axis == &operand.layout.axes[run.axis];
        for (const Axis::Factor &factor : axis.inner)
            multiples |= own && &factor == axis.inner.data() ? factor.extent : factor.stride;
        if (!own || !axis.affine()) multiples |= axis.stride;
    }
    return power_dividing(multiples, per_vector(operand.type));
}

Writer::Writer(Generation &generation, const char *form, Dim threads) : generation_(generation), kernel_{form} {
    kernel_.threads = threads;
    for (const int number : generation.interface) buffer(number);
}

void Writer::cover(const Layout &layout, Shape extents) {
    wide_ |= reach_of(layout, extents) >= narrow_limit
             || std::ranges::any_of(extents, [](Dim extent) { return extent >= narrow_limit; });
}

double reach_of(const Layout &layout, Shape extents) {
    double reach = 0;
    for (size_t i = 0; i < extents.size(); ++i) {
        const Axis &axis = layout.axes[i];
        reach += std::abs(double(axis.stride)) * double(ceil_div(extents[i], axis.period()) - 1);
        for (const Axis::Factor &factor : axis.inner) reach += std::abs(double(factor.stride)) * double(factor.extent);
    }
    return reach;
}

void Writer::cover(const Expression &expression, Shape extents) {
    for (const Operand &input : expression.inputs) cover(input.layout, extents);
    for (const Expression::Output &output : expression.outputs) cover(output.target.layout, extents);
}

void Writer::await_previous_kernel(bool admits) {
    if (hardware().overlaps_kernels()) line("AWAIT_PREVIOUS_KERNEL();");
    if (admits) admit_next_kernel();
}

void Writer::admit_next_kernel() {
    if (hardware().overlaps_kernels()) line("ADMIT_NEXT_KERNEL();");
}

void Writer::finish(Dim blocks, Dim cluster, Dim resident) {
    require_support(blocks <= std::numeric_limits<int>::max(), "a kernel would need ", blocks, " blocks of threads");
    wide_ |= blocks * kernel_.threads >= narrow_limit;
    if (kernel_.shared_bytes) prologue_.line("SHARED_MEMORY(", kernel_.shared_bytes, ");");
    if (resident && hardware().capability && hardware().dialect == Dialect::opencl)
        prologue_.line("RESIDENT(", resident, ");");
    kernel_.blocks = blocks;
    kernel_.attributes =
        cat("\nKERNEL(", kernel_.threads, resident && hardware().dialect == Dialect::cuda ? cat(", ", resident) : "",
            ") ", attributes_, "void ", cluster > 1 ? cat("CLUSTER(", cluster, ") ") : "");
    kernel_.definition = cat("(", joined(declarations_, ", "), ") {\n    typedef ", wide_ ? "i64" : "int",
                             " idx;\n    typedef ", wide_ ? "u64" : "u32", " uidx;\n", prologue_.text(), text(), "}\n");
    generation_.kernels.push_back(std::move(kernel_));
}

Text Writer::parameter(const Text &type, KernelParameter value) {
    Text name = cat("p", declarations_.size());
    declarations_.push_back(cat(type, " ", name));
    kernel_.parameters.push_back(std::move(value));
    return name;
}

Text Writer::constant(Dim value) { return generation_.interface.empty() ? parameter("i64", value) : cat(value); }

Text Writer::buffer(int number) {
    Text &name = buffers_[number];
    if (name.empty()) name = parameter("GLOBAL char *", BufferAddress{number});
    return name;
}

Text Writer::base(const Operand &operand) {
    const Dim bytes = operand.layout.offset * bits_of(operand.type) >> 3;
    if (bytes == 0) return buffer(operand.buffer);
    Text &name = bases_[{operand.buffer, bytes}];
    if (name.empty()) {
        const Text start = buffer(operand.buffer);
        name = cat("(", start, " + ", constant(bytes), ")");
    }
    return name;
}

Text Writer::offset(const Layout &layout, const Point &point) {
    Texts terms;
    for (size_t i = 0; i < layout.axes.size(); ++i) {
        const Axis &axis = layout.axes[i];
        if (point[i].text() == "0") continue;
        Numeral numeral(*this, point[i].text());
        Texts own;
        for (const auto [extent, stride] : axis.inner)
            if (const Text digit = numeral.take(extent); stride) own.push_back(cat(digit, " * ", stride));
        if (axis.stride) own.push_back(cat("(idx)", numeral.rest(), " * ", axis.stride));
        if (!own.empty()) terms.push_back(cat("(", joined(own, " + "), ")"));
    }
    return terms.empty() ? "0" : index(joined(terms, " + "));
}

Text Writer::address(const Operand &operand, Point point) {
    const Text start = base(operand);
    Dim constant = 0;
    for (size_t i = 0; i < operand.layout.axes.size(); ++i)
        if (const Axis &axis = operand.layout.axes[i];
            axis.affine() && point[i].delta * axis.stride * bits_of(operand.type) % 8 == 0)
            constant += std::exchange(point[i].delta, 0) * axis.stride * bits_of(operand.type) / 8;
    if (bits_of(operand.type) > 4)
        return cat(start, " + (i64)", offset(operand.layout, point), " * ", bits_of(operand.type) / 8, " + ", constant);
    return cat(start, " + (", plus(offset(operand.layout, point), operand.layout.offset & 1), " >> 1) + ", constant);
}

std::vector<Access> Writer::accesses(const Operand &operand, const Patch &patch) const {
    const Dim across = access_width(generation_, operand, patch.columns),
              down = access_width(generation_, operand, patch.rows);
    std::vector<Access> result;
    for (Dim i = 0; i < patch.size(); ++i)
        if (down > across ? i / patch.columns.count % down == 0 : i % across == 0)
            result.push_back({i, down > across ? patch.columns.count : 1, std::max(down, across)});
    return result;
}

Texts Writer::load_words(const Operand &operand, const Point &first, Dim count, const Text &readable) {
    const Dim bytes = bytes_of(operand.type, count);
    const Text loaded = cat("AT(", access_type(bytes), ", ", address(operand, first), ")");
    const Text type = access_type(std::max<Dim>(bytes, 4)),
               value = either(readable, loaded, access_value(Texts(ceil_div(bytes, 4), "0")));
    return access_words(let(type, value), bytes);
}

Texts Writer::load(const Operand &operand, const Patch &patch) {
    Texts codes(patch.size());
    if (std::ranges::count(generation_.host_scalars, operand.buffer)) {
        Text &name = buffers_[operand.buffer];
        if (name.empty()) name = parameter("u64", HostValue{operand.buffer, bytes_of(operand.type, 1)});
        std::ranges::fill(codes, bits_of(operand.type) == 64 ? name : cat("(u32)", name));
        return codes;
    }
    const auto alike = [&](Run run, Dim number) {
        return run.count > 1 ? first_alike(operand.layout.axes[run.axis], run.count, number) : 0;
    };
    for (const Access &access : accesses(operand, patch)) {
        const Dim width = patch.columns.count;
        const Point first =
            patch.point(alike(patch.rows, access.first / width) * width + alike(patch.columns, access.first % width));
        Texts words = load_words(operand, first, access.count, patch.readable);
        if (bits_of(operand.type) == 4 && access.count == 1)
            words[0] = let("u32", cat(words[0], " >> (", plus(offset(operand.layout, first), operand.layout.offset & 1),
                                      " & 1) * 4"));
        for (Dim at = access.first; Text & code : unpacked(words, operand.type, access.count))
            codes[std::exchange(at, at + access.step)] = std::move(code);
    }
    return codes;
}

Text Writer::load_value(const Operand &operand, const Point &point, DataType arithmetic) {
    return let(c_type(arithmetic), decoded(load(operand, {point})[0], operand.type, arithmetic));
}

void Writer::store(const Operand &operand, const Point &first, Dim count, const Texts &words) {
    if (bits_of(operand.type) == 4 && count == 1) {
        const Text elements = plus(offset(operand.layout, first), operand.layout.offset & 1);
        return line("store_nibble(", base(operand), ", ", elements, ", ", words[0], ");");
    }
    line("AT(", access_type(bytes_of(operand.type, count)), ", ", address(operand, first), ") = ", access_value(words),
         ";");
}

Texts Writer::load_shared(const Text &offset, DataType arithmetic, Dim count) {
    const Dim bytes = bytes_of(arithmetic, count);
    const Text loaded = variable(access_type(bytes), cat("SHARED_AT(", access_type(bytes), ", ", offset, ")"));
    Texts values = unpacked(access_words(loaded, bytes), arithmetic, count);
    for (Text &value : values) value = decoded(value, arithmetic, arithmetic);
    return values;
}

void Writer::store_shared(const Text &offset, Dim bytes, const Texts &words) {
    line("SHARED_AT(", access_type(bytes), ", ", offset, ") = ", access_value(words), ";");
}

} // namespace spinel::gpu
