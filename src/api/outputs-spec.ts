import { z } from 'zod'
import { dictionary } from './dictionary.ts'
import { GROUP } from './names.ts'
import { allRules, objectName, rule } from './schema-parts.ts'

/** Kubernetes' qualified names. These patterns are for both CEL and JavaScript. */
const NAME = '[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?'
const DNS_LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?'
const KEY = `^(${DNS_LABEL}([.]${DNS_LABEL})*/)?${NAME}$`
const OWN_KEY = `^([^/]*[.])?${GROUP.replace('.', '[.]')}/`

/** A tool prunes an object that it finds by one of these and that is not in Git. */
const TRACKING_KEYS = [
  'app.kubernetes.io/instance',
  'argocd.argoproj.io/instance',
  'argocd.argoproj.io/tracking-id',
  'kustomize.toolkit.fluxcd.io/name',
  'kustomize.toolkit.fluxcd.io/namespace',
  'helm.toolkit.fluxcd.io/name',
  'helm.toolkit.fluxcd.io/namespace',
  'applyset.kubernetes.io/part-of',
  'kubectl.kubernetes.io/last-applied-configuration',
]

const KEY_RULES = [
  {
    pattern: KEY,
    matches: true,
    message: 'a key must be a name of up to 63 letters, digits, "-", "_" and ".", perhaps after a domain and "/"',
  },
  { pattern: OWN_KEY, matches: false, message: `keys in ${GROUP} are the operator's own` },
  {
    pattern: `^(${TRACKING_KEYS.join('|').replaceAll('.', '[.]')})$`,
    matches: false,
    message: `a GitOps tool would prune an object with any of the keys ${TRACKING_KEYS.join(', ')}`,
  },
]

type Metadata = Record<string, string>

/** The API server checks the keys, and so does `validate`, which has no cluster. */
function metadata(value: z.ZodString, description: string): z.ZodOptional<z.ZodType<Metadata, Metadata>> {
  const rules = KEY_RULES.map(({ pattern, matches, message }) =>
    rule(`self.all(key, ${matches ? '' : '!'}key.matches('${pattern}'))`, message),
  )
  return dictionary(value)
    .superRefine((given, context) => {
      for (const key of Object.keys(given)) {
        const broken = KEY_RULES.find(({ pattern, matches }) => new RegExp(pattern).test(key) !== matches)
        if (broken) context.addIssue({ code: 'custom', path: [key], message: broken.message })
      }
    })
    .optional()
    .meta({ description, maxProperties: 64, ...allRules(...rules) })
}

export const outputsTo = z.object({
  configMap: objectName('A ConfigMap to create, in which secret values are masked.').optional(),
  secret: objectName('A Secret to create, with the real values.')
    // Outputs under such a name would pass for the state of a stack that is created later.
    .meta(
      rule("!self.matches('^heatstack-(state|inbox)-')", 'must not start with heatstack-state- or heatstack-inbox-'),
    )
    .optional(),
  labels: metadata(
    z
      .string()
      .max(63)
      .regex(new RegExp(`^(${NAME})?$`)),
    'Labels for both objects. Those that others add are kept.',
  ),
  annotations: metadata(z.string().max(65_536), 'Annotations for both objects. Those that others add are kept.'),
})
