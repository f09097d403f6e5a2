import type { Overload } from '../calls/scope.ts'
import { AGGREGATES } from './aggregates.ts'
import { CONTROL } from './control.ts'
import { DATES } from './dates.ts'
import { DICTS } from './dicts.ts'
import { GENERATORS } from './generators.ts'
import { GROUPING } from './grouping.ts'
import { LISTS } from './lists.ts'
import { MATH } from './math.ts'
import { QUERIES } from './queries.ts'
import { REGEXES } from './regexes.ts'
import { SETS } from './sets.ts'
import { STRINGS } from './strings.ts'

/** Overloads by name. The first that fits wins, so sets come before lists, which take any collection. */
export const LIBRARY: ReadonlyMap<string, readonly Overload[]> = Map.groupBy(
  [MATH, STRINGS, CONTROL, DICTS, SETS, LISTS, QUERIES, AGGREGATES, GROUPING, GENERATORS, REGEXES, DATES].flat(),
  ({ name }) => name,
)
