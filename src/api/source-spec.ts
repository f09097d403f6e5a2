import { z } from 'zod'
import { allRules, exactlyOne, keyRef, objectName, ref, rule } from './schema-parts.ts'

const url = z
  .string()
  .max(4096)
  .regex(/^https?:[/][/]/)
const sha256 = z.string().regex(/^[0-9a-fA-F]{64}$/)
const LOGIN_KEYS = 'It has the key token, or username and password, and may have cacert.'

export const source = z
  .object({
    inline: z
      .string()
      .optional()
      .describe('The text itself. It is never an embedded object: kubectl would reorder its keys and turn 1.0 into 1.'),
    configMapKeyRef: keyRef('ConfigMap').optional().describe("A key of a ConfigMap's data or binaryData."),
    secretKeyRef: keyRef('Secret')
      .optional()
      .describe("A key of a Secret. What get_file reads from it, and an environment's parameter values, are masked."),
    asInline: z
      .boolean()
      .optional()
      .describe(
        'The Secret or ConfigMap only stores the text, and never changes. As for inline text, only hidden parameters are masked, and an update does not wait for other changes.',
      ),
    url: url
      .optional()
      .describe(
        'An http or https URL, without a user name or password. Files that the text names are fetched relative to it.',
      ),
    secretRef: ref('Secret')
      .optional()
      .describe(`The login for url, and for the files that the text names on the same origin. ${LOGIN_KEYS}`),
    file: z
      .string()
      .min(1)
      .max(4096)
      .optional()
      .describe("The path of one of the stack's own files, from files or filesFrom."),
    path: z
      .string()
      .min(1)
      .max(4096)
      .optional()
      .describe(
        "This text's place in the stack's tree of files, against which the paths in it resolve. By default the URL or file, or else the root.",
      ),
    sha256: sha256.optional().describe('The SHA-256 of the content, in hex. The stack waits while it does not match.'),
  })
  .meta(
    allRules(
      exactlyOne('inline', 'configMapKeyRef', 'secretKeyRef', 'url', 'file'),
      rule(
        '!has(self.secretRef) || has(self.url)',
        'secretRef is the login for a url; for a text in a Secret, give secretKeyRef',
      ),
    ),
  )

const archive = z.object({
  url: url.describe('An http or https URL of a tar, tar.gz or zip file, without a user name or password.'),
  sha256: sha256.optional().describe('The SHA-256 of the archive, in hex. The stack waits while it does not match.'),
  secretRef: ref('Secret').optional().describe(`The login for url. ${LOGIN_KEYS}`),
  strip: z
    .int()
    .min(0)
    .max(255)
    .optional()
    .describe("How many leading folders to remove from each path, not counting ./. A Git host's archive needs 1."),
})

const sourceRef = z.object({
  kind: z.enum(['GitRepository', 'OCIRepository', 'Bucket']).describe('The kind of the Flux source.'),
  name: objectName("Its name, in the stack's namespace."),
})

export const folder = z
  .object({
    configMapRef: ref('ConfigMap').optional().describe('A ConfigMap, each key of which becomes a file.'),
    secretRef: ref('Secret').optional().describe('A Secret, each key of which becomes a file whose content is masked.'),
    archive: archive.optional().describe('An archive. Only the files that the stack names are taken from it.'),
    sourceRef: sourceRef
      .optional()
      .describe('A Flux source, whose artifact is read as an archive. The stack follows each new artifact.'),
    prefix: z.string().max(4096).optional().describe('The folder that holds the files, such as scripts/.'),
  })
  .meta(exactlyOne('configMapRef', 'secretRef', 'archive', 'sourceRef'))

export type Folder = z.output<typeof folder>
export type FluxKind = z.output<typeof sourceRef>['kind']
