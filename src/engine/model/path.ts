/** The path of a resource within a nested stack. The root stack's path is empty. */
export function childPath(parent: string, name: string): string {
  const step = name.replaceAll(/[/,@%]/g, (character) => encodeURIComponent(character))
  return parent === '' ? step : `${parent}/${step}`
}

export function nameOf(path: string): string {
  const step = path.slice(path.lastIndexOf('/') + 1)
  return step.replaceAll(/%(?:2F|2C|40|25)/g, (escape) => decodeURIComponent(escape))
}

/** The path of the nested stack around a resource. */
export function parentPath(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0))
}

export function isWithin(path: string, ancestor: string): boolean {
  return ancestor === '' || path === ancestor || path.startsWith(`${ancestor}/`)
}
