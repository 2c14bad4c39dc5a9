constexpr int SIDES = 2;
enum class Kind : char { light, heavy = 5 };
struct Cell { Kind kind; int low : 4; short sides[SIDES]; };
struct Job { const Cell* cells; const float* bias = nullptr; float2 scale; };
__constant__ int gain;

/// Adds up a cell.
__global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]] void mix(Job job, [[hrx::write_only]] float* out) {
    Cell cell = *job.cells;
    *out = (int(cell.kind) + cell.low + cell.sides[1] + gain) * job.scale.x + (job.bias ? *job.bias : 0);
}
