// Where the quads of a row's item begin in `input`, and which of the item's rows it is.
struct Row { common_at: vec2u, own_at: u32, ordinal: u32 }

@group(0) @binding(0) var<storage, read> input: array<vec4f>;
@group(0) @binding(1) var<storage, read> rows: array<Row>;
// One of each for a row, all zero before the first pass. Only the outputs come back.
@group(0) @binding(2) var<storage, read_write> states: array<State>;
@group(0) @binding(3) var<storage, read_write> outputs: array<Output>;
