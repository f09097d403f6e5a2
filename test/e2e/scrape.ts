export interface Sample {
  readonly name: string
  readonly labels: Record<string, string>
  readonly value: number
}

/** One reading of an operator's /metrics. */
export class Scrape {
  readonly text: string
  readonly samples: Sample[]

  constructor(text: string) {
    this.text = text
    this.samples = [...text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name, labels = '', value]) => ({
      name: name!,
      labels: Object.fromEntries([...labels.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, word]) => [key, word])),
      value: Number(value),
    }))
  }

  static async of({ url }: { readonly url: string }): Promise<Scrape> {
    return new Scrape(await (await fetch(`${url}/metrics`)).text())
  }

  /** Of the series that have these labels. Throws if there is no such metric. */
  sum(name: string, labels: Record<string, string> = {}): number {
    const family = this.samples.filter((sample) => sample.name === name)
    if (family.length === 0) throw new Error(`${name} is not served`)
    return family
      .filter((sample) => Object.entries(labels).every(([key, word]) => sample.labels[key] === word))
      .reduce((total, { value }) => total + value, 0)
  }
}
