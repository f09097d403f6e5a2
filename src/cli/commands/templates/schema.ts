import { Argument, type Command } from 'commander'

export function declare(command: Command): void {
  command
    .description('Print a JSON Schema, with which an editor can complete, explain and check templates or HeatStacks.')
    .addArgument(
      new Argument('[kind]', 'what the schema describes').choices(['template', 'heatstack']).default('template'),
    )
    .action(schema)
}

async function schema(kind: 'template' | 'heatstack'): Promise<void> {
  const made =
    kind === 'template'
      ? (await import('../../../client/json-schema/template.ts')).templateSchema()
      : (await import('../../../client/json-schema/heat-stack.ts')).heatStackSchema()
  process.stdout.write(`${JSON.stringify(made, undefined, 2)}\n`)
}
