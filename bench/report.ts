export function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b)
  const middle = (sorted.length - 1) / 2
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2
}

export function figure(amount: number): string {
  return Number.isInteger(amount) || amount >= 100 ? `${Math.round(amount)}` : amount.toPrecision(3)
}

/** Samples by name, printed as they come and then as medians. */
export class Samples {
  readonly #all = new Map<string, number[]>()

  add(name: string, amount: number): void {
    this.#all.set(name, [...(this.#all.get(name) ?? []), amount])
  }

  /** Records the seconds that `work` takes. */
  async time<T>(name: string, work: () => Promise<T>): Promise<T> {
    const began = performance.now()
    const result = await work()
    this.add(`${name} (s)`, (performance.now() - began) / 1000)
    return result
  }

  median(name: string): number {
    const samples = this.#all.get(name)
    if (!samples) throw new Error(`nothing was measured as "${name}"`)
    return median(samples)
  }

  /** `targets` are by the samples' names. */
  print(targets: Readonly<Record<string, string>> = {}): void {
    for (const [name, samples] of this.#all) {
      const [least, most] = [Math.min(...samples), Math.max(...samples)]
      const spread = samples.length > 1 ? `  (${figure(least)} to ${figure(most)}, ${samples.length} runs)` : ''
      line(name, figure(median(samples)) + spread, targets[name])
    }
  }

  ratio(label: string, numerator: string, denominator: string, target?: string): void {
    line(label, `${figure(this.median(numerator) / this.median(denominator))} x`, target)
  }
}

export function line(name: string, text: string, target?: string): void {
  console.log(`  ${name.padEnd(58)} ${target ? `${text.padEnd(10)} target: ${target}` : text}`)
}
