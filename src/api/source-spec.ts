import { z } from 'zod'
import { exactlyOne, keyRef, ref } from './schema-parts.ts'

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
    url: z
      .string()
      .max(4096)
      .regex(/^https?:[/][/]/)
      .optional()
      .describe(
        'An http or https URL, without a user name or password. Files that the text names are fetched relative to it.',
      ),
    path: z
      .string()
      .min(1)
      .max(4096)
      .optional()
      .describe(
        "This text's place in the stack's tree of files, against which the paths in it resolve. By default the URL, or else the root.",
      ),
    sha256: z
      .string()
      .regex(/^[0-9a-fA-F]{64}$/)
      .optional()
      .describe('The SHA-256 of the content, in hex. The stack waits while it does not match.'),
  })
  .meta(exactlyOne('inline', 'configMapKeyRef', 'secretKeyRef', 'url'))

export const folder = z
  .object({
    configMapRef: ref('ConfigMap').optional().describe('A ConfigMap, each key of which becomes a file.'),
    secretRef: ref('Secret').optional().describe('A Secret, each key of which becomes a file whose content is masked.'),
    prefix: z.string().max(4096).optional().describe('The folder that holds the files, such as scripts/.'),
  })
  .meta(exactlyOne('configMapRef', 'secretRef'))
