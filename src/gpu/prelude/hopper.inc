// Overlapping launches, clusters, the copy engine and warpgroup products. Shared memory is named by byte offsets.
R"(
#define ADMIT_NEXT_KERNEL() asm volatile("griddepcontrol.launch_dependents;")
#define AWAIT_PREVIOUS_KERNEL() asm volatile("griddepcontrol.wait;" ::: "memory")
#define PREFETCH(from) asm volatile("prefetch.global.L2 [%0];" :: "l"(from))

#define CLUSTER(blocks) __cluster_dims__(blocks, 1, 1)
// It orders nothing but PUBLISH_BARRIERS.
#define CLUSTER_BARRIER() asm volatile("barrier.cluster.arrive.relaxed;\nbarrier.cluster.wait;" ::: "memory")
FUNCTION u32 in_block(u32 own, u32 rank) { asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(own) : "r"(rank)); return own; }
#define SEND(word, offset, barrier, rank) \
    asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];" \
                 :: "r"(in_block(SHARED_ADDRESS(offset), rank)), "r"(word), "r"(in_block(SHARED_ADDRESS(barrier), rank)) : "memory")

#define INIT_BARRIER(barrier, count) \
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" :: "r"(SHARED_ADDRESS(barrier)), "n"((int)(count)) : "memory")
#define PUBLISH_BARRIERS() \
    asm volatile("fence.mbarrier_init.release.cluster;\nfence.proxy.async.shared::cta;" ::: "memory")
#define EXPECT_BYTES(barrier, bytes) \
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" \
                 :: "r"(SHARED_ADDRESS(barrier)), "n"((int)(bytes)) : "memory")
#define ARRIVE(barrier, rank) \
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" :: "r"(in_block(SHARED_ADDRESS(barrier), rank)) : "memory")
#define AWAIT_PHASE(barrier, parity) \
    asm volatile("{\n.reg .pred done;\nAGAIN:\nmbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n" \
                 "@!done bra AGAIN;\n}" :: "r"(SHARED_ADDRESS(barrier)), "r"((u32)(parity)) : "memory")

struct __attribute__((aligned(64))) TensorMap { u64 words[16]; };
#define PREFETCH_MAP(map) asm volatile("prefetch.tensormap [%0];" :: "l"(&map))
// `rest` has the text after the coordinates, which are the operands from %3 on.
#define COPY_BOX(mode, multicast, coordinates, rest, offset, map, barrier, ...) \
    asm volatile("cp.async.bulk.tensor." mode ".mbarrier::complete_tx::bytes" multicast \
                 " [%0], [%1, {" coordinates "}], [%2]" rest ";" \
                 :: "r"(SHARED_ADDRESS(offset)), "l"(&map), "r"(SHARED_ADDRESS(barrier)), __VA_ARGS__ : "memory")

#define UNIFORM(value) __shfl_sync(~0u, value, 0)
#define SET_REGISTERS(change, count) asm volatile("setmaxnreg." change ".sync.aligned.u32 %0;" :: "n"(count))
// The low word, for a tile in boxes that lie 8192 bytes apart. The high one says that groups of 8 lines of 128 bytes are
// swizzled.
#define TILE_DESCRIPTOR(offset) (0x2000000 | (SHARED_ADDRESS(offset) & 0x3ffff) >> 4)
#define BEGIN_PRODUCTS() asm volatile("wgmma.fence.sync.aligned;" ::: "memory")
#define COMMIT_PRODUCTS() asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory")
#define AWAIT_PRODUCTS(pending) asm volatile("wgmma.wait_group.sync.aligned %0;" :: "n"(pending) : "memory")
// The sums are PTX registers that the C++ compiler does not see. It may copy its own variables while a product is in
// flight, and the assembler of CUDA 13.0 then waits in the wrong place.
#define DECLARE_SUMS(type, count) asm volatile(".reg ." type " sum<" #count ">;")
#define READ_SUM(to, constraint, number) asm volatile("mov.b32 %0, sum" #number ";" : constraint(to))
#define WRITE_SUM(from, constraint, number) asm volatile("mov.b32 sum" #number ", %0;" :: constraint(from))
// `a` names four such registers. It adds to the sums unless they are fresh.
#define WGMMA_FROM_SUMS(variant, sums, a, b, fresh, options) \
    asm volatile("{\n.reg .pred adds;\n.reg .b64 right;\nsetp.eq.b32 adds, %1, 0;\nmov.b64 right, {%0, 0x40000040};\n" \
                 "wgmma.mma_async.sync.aligned." variant " {" sums "}, {" a "}, right, adds" options ";\n}" \
                 :: "r"(b), "r"((int)(fresh)))
#define WGMMA(variant, sums, a, b, fresh, options) \
    asm volatile("{\n.reg .pred adds;\n.reg .b64 left, right;\nsetp.eq.b32 adds, %2, 0;\n" \
                 "mov.b64 left, {%0, 0x40000040};\nmov.b64 right, {%1, 0x40000040};\n" \
                 "wgmma.mma_async.sync.aligned." variant " {" sums "}, left, right, adds" options ";\n}" \
                 :: "r"(a), "r"(b), "r"((int)(fresh)))
)"
