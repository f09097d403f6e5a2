import { readDraftInput } from '../../../client/spec/spec-change.ts'
import { inputVerdict } from '../../lint/template-verdict.ts'
import { task } from '../session/task.ts'
import { changeOf, draftSchema, openedDraft } from './draft.ts'
import { type ParameterForm, parameterForm } from './parameter-form.ts'

/** What `validate` would say of a draft, and the form for its parameters if its template can be parsed. */
export const checkDraft = task(draftSchema, async (session, draft) => {
  const opened = await openedDraft(session, draft)
  let form: ParameterForm | undefined
  const { errors, warnings } = await inputVerdict(async () => {
    const input = await readDraftInput(opened.cluster, (await changeOf(opened)).written)
    form = parameterForm(input, opened.old?.spec)
    return input
  })
  return { errors, warnings, form, missing: [...opened.files.missing], fetched: opened.files.fetched }
})
