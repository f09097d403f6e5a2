import { z } from 'zod'
import { CRD_NAME, GROUP, KIND, PLURAL, VERSION } from './names.ts'
import { specSchema } from './spec.ts'
import { statusSchema } from './status.ts'

/** Kubernetes takes a subset of OpenAPI 3.0, and has its own word for "any value". */
function makeStructural({ jsonSchema }: { jsonSchema: Record<string, unknown> }): void {
  const values = jsonSchema.additionalProperties
  if (typeof values === 'object' && values !== null && Object.keys(values).length === 0) {
    delete jsonSchema.additionalProperties
    jsonSchema['x-kubernetes-preserve-unknown-fields'] = true
  }
}

function openApi(schema: z.ZodType): Record<string, unknown> {
  return { ...z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input', override: makeStructural }) }
}

/** Deleting the CRD deletes every HeatStack and its outputs, which Argo CD and Flux must not do by inference. */
const NEVER_PRUNED = {
  'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
}

const READY = '.status.conditions[?(@.type=="Ready")]'

const COLUMNS = [
  { name: 'Ready', type: 'string', jsonPath: `${READY}.status` },
  { name: 'Status', type: 'string', jsonPath: '.status.stackStatus' },
  { name: 'Progress', type: 'string', jsonPath: '.status.progress' },
  { name: 'Reason', type: 'string', jsonPath: `${READY}.reason` },
  { name: 'Drifted', type: 'string', jsonPath: '.status.conditions[?(@.type=="Drifted")].status' },
  { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
  { name: 'Message', type: 'string', jsonPath: `${READY}.message`, priority: 1 },
]

export function customResourceDefinition(): Record<string, unknown> {
  const openAPIV3Schema = {
    type: 'object',
    description: 'A HeatStack runs an OpenStack Heat template and keeps its resources as the template says.',
    required: ['spec'],
    properties: {
      apiVersion: { type: 'string', description: 'The version of this schema.' },
      kind: { type: 'string', description: `Always ${KIND}.` },
      metadata: { type: 'object' },
      spec: openApi(specSchema),
      status: { ...openApi(statusSchema), default: { observedGeneration: -1 } },
    },
  }
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: CRD_NAME, annotations: NEVER_PRUNED },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { kind: KIND, listKind: `${KIND}List`, plural: PLURAL, singular: 'heatstack', shortNames: ['hs'] },
      versions: [
        {
          name: VERSION,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: COLUMNS,
          schema: { openAPIV3Schema },
        },
      ],
    },
  }
}
