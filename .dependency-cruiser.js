// Which folder of src/ may import which. A name covers the folders below it.
const FACE = ['engine/index.ts', 'engine/model']
const SHARED = ['runtime', 'hot', ...FACE, 'openstack', 'resources', 'kube', 'api', 'signals', 'store', 'sources']

/** @type {Record<string, string[]>} */
const MAY_IMPORT = {
  runtime: [],
  hot: [],
  engine: ['runtime', 'hot'],
  openstack: ['runtime', 'hot/value'],
  resources: ['runtime', 'hot', 'engine/model', 'engine/resource', 'openstack'],
  kube: ['runtime', 'hot/value', 'hot/core'],
  api: ['hot', 'engine/model', 'kube'],
  signals: ['runtime', 'hot', ...FACE],
  store: ['hot', ...FACE, 'kube', 'api', 'signals'],
  sources: ['runtime', 'hot', 'engine/model', 'openstack', 'resources/cloud', 'kube', 'api'],
  client: SHARED,
  program: ['runtime', 'hot/core', 'openstack', 'kube'],
  controller: [...SHARED, 'program'],
  'heat-api': [...SHARED, 'program', 'client'],
  cli: [...SHARED, 'client'],
  dashboard: ['cli/dashboard', 'cli/terminal/time.ts', 'engine/model/path.ts'],
}

/** Within these folders, each subfolder may import only those before it. */
const LAYERS = {
  hot: 'value core yaml regex yaql constraints functions evaluate template bind',
  engine:
    'model resource masking limits validate machine format state context graph steps moves operations plan stack dry-run query',
}

/** @param {string[]} folders */
const within = (folders) => `^src/(${folders.join('|')})(/|$)`

const folderRules = Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
  name: `imports-of-${folder}`,
  severity: 'error',
  from: { path: within([folder]) },
  to: { path: '^(src|test|testbed|scripts|bench)/', pathNot: within([folder, ...allowed]) },
}))

const layerRules = Object.entries(LAYERS).flatMap(([folder, names]) =>
  names
    .split(' ')
    .map((name) => `${folder}/${name}`)
    .map((layer, index, layers) => ({
      name: `layers-of-${folder}`,
      severity: 'error',
      from: { path: within([layer]) },
      to: { path: within([folder]), pathNot: within(layers.slice(0, index + 1)) },
    })),
)

export default {
  forbidden: [
    ...folderRules,
    ...layerRules,
    {
      name: 'unlisted-folder',
      severity: 'error',
      from: { path: '^src/', pathNot: within(Object.keys(MAY_IMPORT)) },
      to: {},
    },
    {
      name: 'kubernetes-library',
      severity: 'error',
      from: { path: '^src/', pathNot: within(['kube']) },
      to: { path: '@kubernetes/' },
    },
    { name: 'file-cycle', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'folder-cycle',
      severity: 'error',
      scope: 'folder',
      from: { path: '^src/' },
      to: { path: '^src/', circular: true },
    },
    { name: 'testbed-imports-tests', severity: 'error', from: { path: '^testbed/' }, to: { path: '^test/' } },
    { name: 'unresolved', severity: 'error', from: {}, to: { couldNotResolve: true } },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
}
