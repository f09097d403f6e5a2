import { describe, expect, test } from 'vitest'
import { load, nest } from './fixture.ts'

describe('descriptions and labels', () => {
  test('are kept for a template, its parameters, their groups and its outputs', () => {
    const stack = load(`description: A web server
parameter_groups:
  - {label: Access, description: Who may log in, parameters: [password]}
  - {parameters: [size]}
parameters:
  password: {type: string, label: Password, description: For root, hidden: true, default: x}
  size: {type: number, default: 1}
outputs:
  url: {description: Where it listens, value: a}
  other: {value: b}
`)
    expect(stack.description).toBe('A web server')
    expect(stack.parameterGroups).toEqual([
      { label: 'Access', description: 'Who may log in', parameters: ['password'] },
      { parameters: ['size'] },
    ])
    expect(Object.fromEntries(stack.parameterDetails)).toEqual({
      password: { type: 'string', label: 'Password', description: 'For root', hidden: true },
      size: { type: 'number', hidden: false },
    })
    expect([...stack.outputDescriptions]).toEqual([['url', 'Where it listens']])
  })

  test("are read in CloudFormation's spelling, and belong to the nested stack that has them", () => {
    const child = `AWSTemplateFormatVersion: '2010-09-09'
Description: A database
Parameters: {Key: {Type: String, Label: The key, Description: Opens it, NoEcho: true, Default: x}}
Outputs: {Port: {Description: Its port, Value: 1}}
`
    const parent = load('resources: {db: {type: db.yaml}}', { files: { 'db.yaml': child } })
    const stack = nest(parent, 'db')
    expect(parent.description).toBeUndefined()
    expect(stack.description).toBe('A database')
    expect(stack.parameterDetails.get('Key')).toEqual({
      type: 'string',
      label: 'The key',
      description: 'Opens it',
      hidden: true,
    })
    expect([...stack.outputDescriptions]).toEqual([['Port', 'Its port']])
  })

  test('that are not strings are left out, and the template still loads', () => {
    const stack = load(`description: [a]
parameter_groups: [{label: 1, parameters: [p]}]
parameters: {p: {type: string, default: x, label: 2, description: {a: b}}}
outputs: {o: {description: null, value: 1}}
`)
    expect(stack.description).toBeUndefined()
    expect(stack.parameterGroups).toEqual([{ parameters: ['p'] }])
    expect(stack.parameterDetails.get('p')).toEqual({ type: 'string', hidden: false })
    expect(stack.outputDescriptions.size).toBe(0)
  })
})
