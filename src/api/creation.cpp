#include "api/creation.hpp"

#include "core/verbose.hpp"

namespace spinel::api {

dnnl_status_t create(const char *function, dnnl_primitive_desc_t *pd, Engine *engine, const Attributes *attributes,
                     const Pass &pass, FunctionRef<Operation(const ops::Request &)> make, Engine *dst_engine) noexcept {
    return guard(function, [&] {
        not_null(pd, "pd"), not_null(engine, "engine");
        require(one_of(pass.given, pass.first, pass.second), "the propagation kind is ", pass.given, "; expected ",
                dnnl_prop_kind2str(pass.first), " or ", dnnl_prop_kind2str(pass.second));
        const double start = start_of(Verbose::create);
        std::optional<Attributes> defaults;
        const auto can_run = [](const Engine &own, const Engine &other) {
            return own.device == other.device || (own.device && own.reaches(other));
        };
        const bool at_source = !dst_engine || (engine->device && can_run(*engine, *dst_engine));
        Engine &owner = at_source ? *engine : *dst_engine;
        require(at_source || can_run(owner, *engine),
                "these two engines cannot copy each other's memory; reorder through a CPU engine");
        const ops::Request request{owner, attributes ? *attributes : defaults.emplace(), dnnl_prop_kind_t(pass.given),
                                   pass.hint ? &pass.hint->shared->operation : nullptr};
        const auto shared = std::make_shared<PrimitiveDesc>(make(request), owner.shared_from_this());
        if (dst_engine)
            shared->src_engine = engine->shared_from_this(), shared->dst_engine = dst_engine->shared_from_this();
        if (start != 0) shared->milliseconds = milliseconds_now() - start;
        hand_over(pd, "pd", dnnl_primitive_desc{shared});
    });
}

const MemoryDesc &known_tensor(const MemoryDesc *desc, const char *name) {
    require_support(!has_runtime_values(deref(desc, name)), name,
                    " has run-time dimensions or strides, which only matmul and reorder take");
    require_support(!desc->encoding, name, " is sparse or grouped, which only matmul takes");
    require(desc->format != dnnl_format_kind_host_scalar, name, " cannot be a host scalar");
    return *desc;
}

} // namespace spinel::api
