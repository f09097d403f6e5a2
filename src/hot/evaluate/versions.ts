import type { DeletionPolicy } from '../core/definition.ts'
import type { Intrinsic } from '../functions/call.ts'
import * as cfn from '../functions/cloudformation.ts'
import * as collections from '../functions/collections.ts'
import * as logic from '../functions/logic.ts'
import * as lookup from '../functions/lookup.ts'
import { repeat } from '../functions/repeat.ts'
import { fnReplace, strReplace } from '../functions/replace.ts'
import * as text from '../functions/text.ts'
import { makeUrl } from '../functions/url.ts'
import { notInCondition, removed, FunctionTable } from '../functions/function-table.ts'
import { yaql } from '../functions/yaql.ts'

type Functions = Readonly<Record<string, Intrinsic>>

const HOT_WORDS = {
  parameters: 'parameters',
  resources: 'resources',
  outputs: 'outputs',
  conditions: 'conditions',
  type: 'type',
  properties: 'properties',
  metadata: 'metadata',
  dependsOn: 'depends_on',
  deletionPolicy: 'deletion_policy',
  updatePolicy: 'update_policy',
  description: 'description',
  condition: 'condition',
  value: 'value',
}

const CFN_WORDS: typeof HOT_WORDS = {
  parameters: 'Parameters',
  resources: 'Resources',
  outputs: 'Outputs',
  conditions: 'Conditions',
  type: 'Type',
  properties: 'Properties',
  metadata: 'Metadata',
  dependsOn: 'DependsOn',
  deletionPolicy: 'DeletionPolicy',
  updatePolicy: 'UpdatePolicy',
  description: 'Description',
  condition: 'Condition',
  value: 'Value',
}

/** One version of the template language. */
export interface Version {
  readonly format: 'hot' | 'cfn'
  readonly key: string
  readonly date: string
  readonly alias?: string
  /** How the format spells its keys. */
  readonly words: typeof HOT_WORDS
  readonly sections: readonly string[]
  readonly hasConditions: boolean
  readonly deletionPolicies: ReadonlyMap<string, DeletionPolicy>
  readonly functions: FunctionTable
  readonly conditionFunctions: FunctionTable
}

const SHARED_WITH_CFN: Functions = {
  Ref: lookup.ref,
  'Fn::GetAZs': cfn.getAzs,
  'Fn::Select': cfn.fnSelect,
  'Fn::Join': text.join,
  'Fn::Split': cfn.fnSplit,
  'Fn::Replace': fnReplace,
  'Fn::Base64': cfn.base64,
  'Fn::MemberListToMap': cfn.memberListToMap,
  'Fn::ResourceFacade': lookup.resourceFacade({
    Metadata: 'metadata',
    DeletionPolicy: 'deletionPolicy',
    UpdatePolicy: 'updatePolicy',
  }),
}

interface Release {
  readonly date: string
  readonly alias?: string
  readonly functions?: Functions
  readonly conditions?: Functions
}

/** What each version of HOT changes. */
const RELEASES: readonly Release[] = [
  {
    date: '2013-05-23',
    functions: {
      ...SHARED_WITH_CFN,
      get_param: lookup.getParam,
      get_resource: lookup.getResource,
      get_attr: lookup.getAttrThenSelect,
      get_file: lookup.getFile,
      list_join: text.join,
      str_replace: strReplace({}),
      resource_facade: lookup.resourceFacade({
        metadata: 'metadata',
        deletion_policy: 'deletionPolicy',
        update_policy: 'updatePolicy',
      }),
    },
  },
  {
    date: '2014-10-16',
    functions: {
      get_attr: lookup.getAttr,
      Ref: removed('use get_param or get_resource'),
      'Fn::GetAZs': removed('pass the zones as a parameter'),
      'Fn::Join': removed('use list_join'),
      'Fn::Split': removed('use str_split'),
      'Fn::Replace': removed('use str_replace'),
      'Fn::Base64': removed('give the text as it is'),
      'Fn::MemberListToMap': removed('use a json parameter'),
      'Fn::ResourceFacade': removed('use resource_facade'),
    },
  },
  { date: '2015-04-30', functions: { repeat: repeat({}), digest: text.digest } },
  {
    date: '2015-10-15',
    functions: {
      get_attr: lookup.getAttrOrAll,
      list_join: text.joinMany,
      str_replace: strReplace({ json: true }),
      str_split: text.strSplit,
      'Fn::Select': removed('give get_param or get_attr a path'),
    },
  },
  { date: '2016-04-08', functions: { map_merge: collections.mapMerge } },
  {
    date: '2016-10-14',
    alias: 'newton',
    functions: { repeat: repeat({ maps: true }), yaql, map_replace: collections.mapReplace, if: logic.ifElse },
    conditions: { get_param: lookup.getParam, equals: logic.equals, not: logic.not, and: logic.and, or: logic.or },
  },
  {
    date: '2017-02-24',
    alias: 'ocata',
    functions: { filter: collections.filter, str_replace_strict: strReplace({ json: true, strict: true }) },
  },
  {
    date: '2017-09-01',
    alias: 'pike',
    functions: {
      repeat: repeat({ maps: true, permutations: true }),
      make_url: makeUrl,
      list_concat: collections.listConcat,
      list_concat_unique: collections.listConcatUnique,
      contains: collections.contains,
      str_replace_vstrict: strReplace({ json: true, strict: true, refusesEmpty: true }),
    },
    conditions: { yaql, contains: collections.contains },
  },
  { date: '2018-03-02', alias: 'queens' },
  { date: '2018-08-31', alias: 'rocky' },
  { date: '2021-04-16', alias: 'wallaby', functions: { if: logic.ifOptionalElse } },
]

const POLICIES: readonly DeletionPolicy[] = ['Delete', 'Retain', 'Snapshot']

function functionTables(
  functions: Functions,
  conditions: Functions,
): Pick<Version, 'functions' | 'conditionFunctions' | 'hasConditions'> {
  const refused = Object.fromEntries(
    Object.entries(functions).map(([name, intrinsic]) => [name, intrinsic.removed ? intrinsic : notInCondition]),
  )
  return {
    functions: new FunctionTable(functions),
    conditionFunctions: new FunctionTable({ ...refused, ...conditions }),
    hasConditions: Object.keys(conditions).length > 0,
  }
}

export function hotVersion(date: string): Version {
  const history = RELEASES.filter((release) => release.date <= date)
  const gather = (part: 'functions' | 'conditions'): Functions =>
    Object.fromEntries(history.flatMap((release) => Object.entries(release[part] ?? {})))
  const known = functionTables(gather('functions'), gather('conditions'))
  const sections = ['heat_template_version', 'description', 'parameter_groups', 'parameters', 'resources', 'outputs']
  const spellings = (policy: string): string[] => (date >= '2016-10-14' ? [policy, policy.toLowerCase()] : [policy])
  return {
    ...known,
    format: 'hot',
    key: 'heat_template_version',
    date,
    alias: history.at(-1)?.alias,
    words: HOT_WORDS,
    sections: known.hasConditions ? [...sections, 'conditions'] : sections,
    deletionPolicies: new Map(POLICIES.flatMap((policy) => spellings(policy).map((word) => [word, policy]))),
  }
}

function cfnVersion(key: string, date: string, extra: Functions, conditions: Functions): Version {
  const functions = { ...SHARED_WITH_CFN, 'Fn::FindInMap': cfn.findInMap, 'Fn::GetAtt': lookup.getAtt, ...extra }
  const known = functionTables(functions, conditions)
  const keys = ['AWSTemplateFormatVersion', 'HeatTemplateFormatVersion']
  const sections = [...keys, 'Description', 'Mappings', 'Parameters', 'Resources', 'Outputs']
  return {
    ...known,
    format: 'cfn',
    key,
    date,
    words: CFN_WORDS,
    sections: known.hasConditions ? [...sections, 'Conditions'] : sections,
    deletionPolicies: new Map(POLICIES.map((policy) => [policy, policy])),
  }
}

const CFN_CONDITIONS: Functions = {
  Ref: lookup.parameterRef,
  'Fn::FindInMap': cfn.findInMap,
  'Fn::Equals': logic.equals,
  'Fn::Not': logic.fnNot,
  'Fn::And': logic.and,
  'Fn::Or': logic.or,
}

export const VERSIONS: readonly Version[] = [
  ...RELEASES.map(({ date }) => hotVersion(date)),
  cfnVersion('AWSTemplateFormatVersion', '2010-09-09', { 'Fn::If': logic.ifElse }, CFN_CONDITIONS),
  cfnVersion('HeatTemplateFormatVersion', '2012-12-12', {}, {}),
]

export const VERSION_KEYS: readonly string[] = [...new Set(VERSIONS.map(({ key }) => key))]
