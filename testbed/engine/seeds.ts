const SEQUENCES = Number(process.env.MODEL_SEQUENCES ?? 25)
const FIRST = Number(process.env.MODEL_FIRST_SEED ?? 0)

/** The seeds that each model plays. */
export const SEEDS = Array.from({ length: SEQUENCES }, (_, index) => FIRST + index)
