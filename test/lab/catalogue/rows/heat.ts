import { expect } from 'vitest'
import type { Row } from '../row.ts'

const volume = { type: 'OS::Cinder::Volume', properties: { size: 1 } }
const value = { type: 'OS::Heat::Value', properties: { value: 'x' } }
const group = { type: 'OS::Heat::AutoScalingGroup', properties: { min_size: 1, max_size: 2, resource: value } }
const config = { type: 'OS::Heat::SoftwareConfig', properties: { config: '#!/bin/sh\ntrue\n' } }
const inner = JSON.stringify({
  heat_template_version: '2021-04-16',
  parameters: { size: { type: 'number' } },
  resources: { disk: { type: 'OS::Cinder::Volume', properties: { size: { get_param: 'size' } } } },
  outputs: { size: { value: { get_attr: ['disk', 'size'] } } },
})

export const rows: Row[] = [
  {
    type: 'OS::Heat::AccessPolicy',
    around: { first: value, second: value },
    properties: { AllowedResources: ['first'] },
    replace: { AllowedResources: ['second'] },
  },
  {
    type: 'OS::Heat::AutoScalingGroup',
    properties: { min_size: 1, max_size: 3, resource: volume },
    update: { desired_capacity: 2 },
    paths: { outputs: ['size'], outputs_list: ['size'] },
    attributes: { current_size: 1, outputs_list: ['1'] },
    updated: { current_size: 2, refs: [expect.any(String), expect.any(String)] },
  },
  {
    type: 'OS::Heat::CloudConfig',
    properties: { cloud_config: { hostname: 'a' } },
    replace: { cloud_config: { hostname: 'b' } },
    attributes: { config: expect.stringMatching(/^#cloud-config\n.*hostname: a/s) },
  },
  {
    type: 'OS::Heat::MultipartMime',
    around: { config },
    properties: { parts: [{ config: { get_resource: 'config' } }] },
    replace: { parts: [] },
    attributes: { config: expect.stringContaining('#!/bin/sh') },
  },
  { type: 'OS::Heat::None', properties: { anything: 1 }, update: { anything: 2 }, attributes: { show: null } },
  {
    type: 'OS::Heat::RandomString',
    properties: { length: 9 },
    replace: { salt: 'again' },
    attributes: { value: expect.stringMatching(/^\w{9}$/) },
  },
  {
    type: 'OS::Heat::ResourceChain',
    properties: { resources: [volume.type], resource_properties: volume.properties },
    update: { resources: [volume.type, volume.type] },
    replace: { resources: [volume.type], concurrent: true },
    paths: { attributes: ['size'] },
    updated: { attributes: { 0: '1', 1: '1' } },
  },
  {
    type: 'OS::Heat::ResourceGroup',
    properties: { resource_def: volume },
    update: { count: 2, removal_policies: [{ resource_list: ['0'] }] },
    replace: { count: 1, index_var: '%n%' },
    paths: { attributes: ['size'] },
    attributes: (ids) => ({ refs: [ids['subject/0']] }),
    updated: { attributes: { 1: '1', 2: '1' }, removed_rsrc_list: ['0'] },
  },
  {
    type: 'OS::Heat::ScalingPolicy',
    around: { first: group, second: group },
    properties: {
      auto_scaling_group_id: { get_resource: 'first' },
      adjustment_type: 'exact_capacity',
      scaling_adjustment: 1,
    },
    update: { scaling_adjustment: 2 },
    replace: { auto_scaling_group_id: { get_resource: 'second' } },
    attributes: { alarm_url: expect.stringMatching(/^https:\/\/signals.example\/\w+/) },
  },
  {
    type: 'OS::Heat::SoftwareConfig',
    properties: config.properties,
    replace: { group: 'script' },
    attributes: { config: config.properties.config },
  },
  {
    type: 'OS::Heat::Stack',
    files: { 'inner.yaml': inner },
    properties: { template: { get_file: 'inner.yaml' }, parameters: { size: 1 }, timeout: 3 },
    update: { parameters: { size: 2 } },
    replace: { context: { region_name: 'RegionOne' } },
    attributes: { outputs: { size: '1' }, stack_name: expect.stringContaining('-subject-') },
    updated: { outputs: { size: '2' } },
  },
  {
    type: 'AWS::CloudFormation::Stack',
    files: { 'https://templates.example/inner.template': inner },
    properties: { TemplateURL: 'https://templates.example/inner.template', Parameters: { size: '1' } },
    update: { Parameters: { size: '2' }, TimeoutInMinutes: 3 },
  },
  {
    type: 'OS::Heat::StructuredConfig',
    properties: { config: { port: 80 } },
    replace: { config: { port: 81 } },
    attributes: { config: { port: 80 } },
  },
  {
    type: 'OS::Heat::TestResource',
    properties: { value: 'a' },
    update: { value: 'b' },
    replace: { update_replace_value: 'new' },
    attributes: { output: 'a' },
    updated: { output: 'b' },
    without: { adoption: 'It has no object.', gone: 'It has no object.' },
  },
  { ...value, update: { value: [1] }, attributes: { value: 'x' }, updated: { value: [1] } },
]
