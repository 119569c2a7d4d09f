#include "gpu/self_check.hpp"

#include <cstdio>
#include <random>

#include "core/error.hpp"
#include "gpu/contract/product_writer.hpp"
#include "gpu/stream.hpp"

namespace spinel::gpu {
namespace {

// Adds the launches that are on trial.
using Candidate = FunctionRef<void(const Contract &, Generation &, Launches &)>;

// A copy of a product in buffers of its own, which start as small whole numbers.
class Trial {
public:
    explicit Trial(DeviceEngine &engine) : engine_(engine), generation_(engine.gpu().hardware, Plan(most_buffers)) {}

    bool agrees(Contract step, Candidate candidate) {
        for (const auto &[side, rows] : {std::pair{&step.a, step.m}, {&step.b, step.n}}) {
            const Dims dims = space_of(step, rows, step.k);
            Dim image = 0; // a library may read what no window does
            for (const Contract::Unfolded &axis : side->unfolded) image += axis.extent * std::abs(axis.stride);
            const bool bytes = one_of(side->values.type, dnnl_s8, dnnl_u8);
            place(side->values, dims, image, [&](Value noise) { return noise * (bytes ? 100 : 1); });
            place(side->scale, dims, 0, [](Value noise) { return clamp(noise, 1, 2); });
            place(side->zero_point, dims, 0, [](Value noise) { return clamp(noise, 0, 2); });
        }
        const Dims dims = space_of(step, step.m, step.n);
        Operand result = step.epilogue.outputs[0].target, expected = operand_of(0, plain_desc(dims, dnnl_f32));
        for (Operand *output : {&result, &expected}) place(*output, dims, 0, [](Value noise) { return noise; });

        store_sums(step, result), launches_->take(generation_), candidate(step, generation_, *launches_);
        generation_.hardware.matrices = Matrices::none;
        store_sums(step, expected), generation_.add(step);

        Reduce compare{whole(dims), (1U << dims.size()) - 1, {}};
        const Value right = compare.expression.load(expected), wrong = compare.expression.load(result) - right;
        for (Dim i = 0; const Value value : {wrong, right})
            compare.expression.store({int(buffers_.size()), dnnl_f32, {i++, std::vector<Axis>(dims.size())}},
                                     apply(Op::fold_max, apply(Op::abs, value)));
        generation_.add(std::move(compare));
        const auto [difference, magnitude] = run();
        return difference <= magnitude / 64; // a wrong layout is far off, and results may be rounded to bf16
    }

private:
    static constexpr int most_buffers = 9;
    static constexpr Dim period = 32 * 131;

    void place(Operand &operand, const Dims &dims, Dim margin, FunctionRef<Value(Value)> shape) {
        if (!operand) return;
        const Dim rows =
            (std::max<Dim>(operand.layout.offset, 0) + Dim(reach_of(operand.layout, dims)) + margin) / period + 1;
        operand.buffer = int(buffers_.size());
        buffers_.push_back(engine_.allocate(bytes_of(operand.type, rows * period)));
        std::vector<float> noise(period);
        std::ranges::generate(noise, [&] { return float(random_() % 5) - 2; });
        Operand table = generation_.table(noise);
        table.layout.axes = {0, 1};
        Map fill{whole(std::array{rows, period}), {}};
        fill.expression.store({operand.buffer, operand.type, {0, {period, 1}}}, shape(fill.expression.load(table)));
        generation_.add(std::move(fill));
    }

    std::pair<float, float> run() {
        const StoragePtr verdict = buffers_.emplace_back(engine_.allocate(2 * sizeof(float)));
        launches_->take(generation_), launches_->load(engine_.gpu());
        const std::unique_ptr<Stream> stream = engine_.create_stream(dnnl_stream_in_order);
        static_cast<DeviceStream &>(*stream).perform({launches_, buffers_}), stream->wait();
        auto *values = static_cast<float *>(verdict->map(2 * sizeof(float)));
        const std::pair result{values[0], values[1]};
        verdict->unmap(values);
        return result;
    }

    DeviceEngine &engine_;
    Generation generation_;
    std::shared_ptr<Launches> launches_ = std::make_shared<Launches>();
    std::vector<StoragePtr> buffers_;
    std::minstd_rand random_;
};

// What the use of an instruction or a library depends on, but for sizes.
std::string kind_of(const Contract &step) {
    std::string kind = step.batch.empty() ? "" : "batched ";
    for (const Operand *operand : {&step.a.values, &step.b.values, &step.epilogue.outputs[0].target})
        kind += text(operand->type, column_axis(operand->layout).step() == 1 ? " rows, " : " columns, ");
    for (const Contract::Unfolded &axis : step.a.unfolded)
        kind += text(axis.taps, " taps at ", axis.coordinate.offset, '+', axis.step, "i+", axis.tap_step, "j, ");
    return kind.substr(0, kind.size() - 2);
}

bool approves(DeviceEngine &engine, const std::string &name, const Contract &step, Candidate candidate) {
    Device &device = engine.gpu();
    const std::string subject = text(name, " (", kind_of(step), ")");
    const std::lock_guard lock(device.checking);
    if (const auto known = device.verdicts.find(subject); known != device.verdicts.end()) return known->second;
    std::string fault;
    try {
        if (!Trial(engine).agrees(step, candidate)) fault = "it differs from the portable kernel";
    } catch (const Error &error) {
        if (error.status == dnnl_out_of_memory) return false; // a later use may find room
        fault = error.what();
    }
    if (!fault.empty())
        std::fprintf(stderr, "spinel: warning: %s is not used on %s: %s\n", subject.c_str(),
                     device.hardware.architecture.c_str(), fault.c_str());
    return device.verdicts[subject] = fault.empty();
}

bool has_run(const Hardware &hardware) { return hardware.capability != 0; } // only NVIDIA's have

} // namespace

bool approves_vendor(DeviceEngine &engine, const Contract &step, const VendorCall &call) {
    return has_run(engine.gpu().hardware)
           || approves(engine, call.name, step, [&](const Contract &own, Generation &generation, Launches &launches) {
                  generation.least_for_vendors = 1;
                  std::unique_ptr<VendorCall> same = engine.gpu().delegate(own, generation);
                  require_support(bool(same), "the library declined a second call");
                  launches.add(std::move(same));
              });
}

void require_approval(DeviceEngine &engine, Generation &generation) {
    if (has_run(generation.hardware)) return;
    generation.approves = [&engine](Contract step, const Strategy &strategy) {
        store_sums(step, operand_of(0, plain_desc(space_of(step, step.m, step.n), dnnl_f32)));
        const std::string name =
            text(matrix_name(engine.gpu().hardware), ' ', strategy.tile_m, 'x', strategy.tile_n, 'x', strategy.tile_k);
        return approves(engine, name, step,
                        [&](const Contract &own, Generation &trial, Launches &) { generate(own, strategy, trial); });
    };
}

} // namespace spinel::gpu
