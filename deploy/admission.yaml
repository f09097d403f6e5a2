# Generated from src/api by `npm run generate`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: heatstack-secret-access
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - apiGroups:
          - heatstack.dev
        apiVersions:
          - '*'
        resources:
          - heatstacks
        operations:
          - CREATE
          - UPDATE
        scope: '*'
  matchConditions:
    - name: changes-spec-or-strips-finalizer
      expression: |-
        oldObject == null || object.spec != oldObject.spec ||
        has(oldObject.metadata.finalizers) && 'heatstack.dev/stack' in oldObject.metadata.finalizers &&
        !(has(object.metadata.finalizers) && 'heatstack.dev/stack' in object.metadata.finalizers)
    - name: may-not-get-every-secret
      expression: '!authorizer.group('''').resource(''secrets'').namespace(request.namespace).check(''get'').allowed()'
  variables:
    - name: now
      expression: |-
        (has(object.spec.cloud) && has(object.spec.cloud.secretRef) && has(object.spec.cloud.secretRef.name) ? [object.spec.cloud.secretRef.name] : []) +
        (has(object.spec.template) && has(object.spec.template.secretKeyRef) && has(object.spec.template.secretKeyRef.name) ? [object.spec.template.secretKeyRef.name] : []) +
        (has(object.spec.template) && has(object.spec.template.secretRef) && has(object.spec.template.secretRef.name) ? [object.spec.template.secretRef.name] : []) +
        (has(object.spec.adopt) && has(object.spec.adopt.valuesFrom) && has(object.spec.adopt.valuesFrom.secretKeyRef) && has(object.spec.adopt.valuesFrom.secretKeyRef.name) ? [object.spec.adopt.valuesFrom.secretKeyRef.name] : []) +
        (has(object.spec.outputsTo) && has(object.spec.outputsTo.secret) ? [object.spec.outputsTo.secret] : []) +
        (has(object.spec.environments) ? object.spec.environments.map(x, has(x.secretKeyRef), x.secretKeyRef.name) : []) +
        (has(object.spec.files) ? object.spec.files.map(x, has(object.spec.files[x].secretKeyRef), object.spec.files[x].secretKeyRef.name) : []) +
        (has(object.spec.environments) ? object.spec.environments.map(x, has(x.secretRef), x.secretRef.name) : []) +
        (has(object.spec.files) ? object.spec.files.map(x, has(object.spec.files[x].secretRef), object.spec.files[x].secretRef.name) : []) +
        (has(object.spec.filesFrom) ? object.spec.filesFrom.map(x, has(x.secretRef), x.secretRef.name) : []) +
        (has(object.spec.filesFrom) ? object.spec.filesFrom.map(x, has(x.archive) && has(x.archive.secretRef), x.archive.secretRef.name) : []) +
        (has(object.spec.parametersFrom) ? object.spec.parametersFrom.map(x, has(x.secretKeyRef), x.secretKeyRef.name) : []) +
        (has(object.spec.parametersFrom) ? object.spec.parametersFrom.map(x, has(x.stackOutputRef), 'HeatStack/' + x.stackOutputRef.name) : []) +
        (has(object.spec.moved) ? object.spec.moved.map(x, has(x.stack), 'state/' + x.stack) : [])
    - name: before
      expression: |-
        oldObject == null ? [] :
        (has(oldObject.spec.cloud) && has(oldObject.spec.cloud.secretRef) && has(oldObject.spec.cloud.secretRef.name) ? [oldObject.spec.cloud.secretRef.name] : []) +
        (has(oldObject.spec.template) && has(oldObject.spec.template.secretKeyRef) && has(oldObject.spec.template.secretKeyRef.name) ? [oldObject.spec.template.secretKeyRef.name] : []) +
        (has(oldObject.spec.template) && has(oldObject.spec.template.secretRef) && has(oldObject.spec.template.secretRef.name) ? [oldObject.spec.template.secretRef.name] : []) +
        (has(oldObject.spec.adopt) && has(oldObject.spec.adopt.valuesFrom) && has(oldObject.spec.adopt.valuesFrom.secretKeyRef) && has(oldObject.spec.adopt.valuesFrom.secretKeyRef.name) ? [oldObject.spec.adopt.valuesFrom.secretKeyRef.name] : []) +
        (has(oldObject.spec.outputsTo) && has(oldObject.spec.outputsTo.secret) ? [oldObject.spec.outputsTo.secret] : []) +
        (has(oldObject.spec.environments) ? oldObject.spec.environments.map(x, has(x.secretKeyRef), x.secretKeyRef.name) : []) +
        (has(oldObject.spec.files) ? oldObject.spec.files.map(x, has(oldObject.spec.files[x].secretKeyRef), oldObject.spec.files[x].secretKeyRef.name) : []) +
        (has(oldObject.spec.environments) ? oldObject.spec.environments.map(x, has(x.secretRef), x.secretRef.name) : []) +
        (has(oldObject.spec.files) ? oldObject.spec.files.map(x, has(oldObject.spec.files[x].secretRef), oldObject.spec.files[x].secretRef.name) : []) +
        (has(oldObject.spec.filesFrom) ? oldObject.spec.filesFrom.map(x, has(x.secretRef), x.secretRef.name) : []) +
        (has(oldObject.spec.filesFrom) ? oldObject.spec.filesFrom.map(x, has(x.archive) && has(x.archive.secretRef), x.archive.secretRef.name) : []) +
        (has(oldObject.spec.parametersFrom) ? oldObject.spec.parametersFrom.map(x, has(x.secretKeyRef), x.secretKeyRef.name) : []) +
        (has(oldObject.spec.parametersFrom) ? oldObject.spec.parametersFrom.map(x, has(x.stackOutputRef), 'HeatStack/' + x.stackOutputRef.name) : []) +
        (has(oldObject.spec.moved) ? oldObject.spec.moved.map(x, has(x.stack), 'state/' + x.stack) : [])
    - name: countable
      expression: '[variables.now, variables.before].all(x, size(x) <= 250)'
    - name: left0
      expression: 'variables.countable ? variables.now + variables.before : []'
    - name: left1
      expression: variables.left0.filter(x, x != variables.left0[0])
    - name: left2
      expression: variables.left1.filter(x, x != variables.left1[0])
    - name: left3
      expression: variables.left2.filter(x, x != variables.left2[0])
    - name: left4
      expression: variables.left3.filter(x, x != variables.left3[0])
    - name: left5
      expression: variables.left4.filter(x, x != variables.left4[0])
    - name: left6
      expression: variables.left5.filter(x, x != variables.left5[0])
    - name: left7
      expression: variables.left6.filter(x, x != variables.left6[0])
    - name: left8
      expression: variables.left7.filter(x, x != variables.left7[0])
    - name: left9
      expression: variables.left8.filter(x, x != variables.left8[0])
    - name: left10
      expression: variables.left9.filter(x, x != variables.left9[0])
    - name: left11
      expression: variables.left10.filter(x, x != variables.left10[0])
    - name: left12
      expression: variables.left11.filter(x, x != variables.left11[0])
    - name: left13
      expression: variables.left12.filter(x, x != variables.left12[0])
    - name: left14
      expression: variables.left13.filter(x, x != variables.left13[0])
    - name: left15
      expression: variables.left14.filter(x, x != variables.left14[0])
    - name: left16
      expression: variables.left15.filter(x, x != variables.left15[0])
    - name: left17
      expression: variables.left16.filter(x, x != variables.left16[0])
    - name: left18
      expression: variables.left17.filter(x, x != variables.left17[0])
    - name: left19
      expression: variables.left18.filter(x, x != variables.left18[0])
    - name: left20
      expression: variables.left19.filter(x, x != variables.left19[0])
  validations:
    - expression: variables.countable && size(variables.left20) == 0
      message: the stack names more than 20 Secrets and stacks, or refers to them more than 250 times, so you need "get" on every Secret in the namespace
      reason: Forbidden
    - expression: |-
        size(variables.left0) == 0 || [variables.left0[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left0) == 0 ? '' : [variables.left0[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left1) == 0 || [variables.left1[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left1) == 0 ? '' : [variables.left1[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left2) == 0 || [variables.left2[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left2) == 0 ? '' : [variables.left2[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left3) == 0 || [variables.left3[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left3) == 0 ? '' : [variables.left3[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left4) == 0 || [variables.left4[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left4) == 0 ? '' : [variables.left4[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left5) == 0 || [variables.left5[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left5) == 0 ? '' : [variables.left5[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left6) == 0 || [variables.left6[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left6) == 0 ? '' : [variables.left6[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left7) == 0 || [variables.left7[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left7) == 0 ? '' : [variables.left7[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left8) == 0 || [variables.left8[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left8) == 0 ? '' : [variables.left8[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left9) == 0 || [variables.left9[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left9) == 0 ? '' : [variables.left9[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left10) == 0 || [variables.left10[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left10) == 0 ? '' : [variables.left10[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left11) == 0 || [variables.left11[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left11) == 0 ? '' : [variables.left11[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left12) == 0 || [variables.left12[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left12) == 0 ? '' : [variables.left12[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left13) == 0 || [variables.left13[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left13) == 0 ? '' : [variables.left13[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left14) == 0 || [variables.left14[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left14) == 0 ? '' : [variables.left14[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left15) == 0 || [variables.left15[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left15) == 0 ? '' : [variables.left15[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left16) == 0 || [variables.left16[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left16) == 0 ? '' : [variables.left16[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left17) == 0 || [variables.left17[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left17) == 0 ? '' : [variables.left17[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left18) == 0 || [variables.left18[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left18) == 0 ? '' : [variables.left18[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
    - expression: |-
        size(variables.left19) == 0 || [variables.left19[0]].all(x, (x.startsWith('HeatStack/')
        ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('outputs').namespace(request.namespace).name(x.substring(10))
        : x.startsWith('state/') ? authorizer.group('heatstack.dev').resource('heatstacks').subresource('state').namespace(request.namespace).name(x.substring(6))
        : authorizer.group('').resource('secrets').namespace(request.namespace).name(x)).check('get').allowed())
      messageExpression: |-
        size(variables.left19) == 0 ? '' : [variables.left19[0]].map(x, x.startsWith('HeatStack/')
        ? 'the stack reads outputs that may be secret, so you need "get" on heatstacks/outputs "' + x.substring(10) + '"'
        : x.startsWith('state/') ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on heatstacks/state "' + x.substring(6) + '"'
        : 'the stack names Secret "' + x + '", which you may not get')[0]
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: heatstack-secret-access
spec:
  policyName: heatstack-secret-access
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: heatstack-abandoned-state
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - apiGroups:
          - heatstack.dev
        apiVersions:
          - '*'
        resources:
          - heatstacks
        operations:
          - CREATE
        scope: '*'
  paramKind:
    apiVersion: v1
    kind: Secret
  validations:
    - expression: |-
        !(has(params.metadata.annotations) && 'heatstack.dev/stack' in params.metadata.annotations &&
        (params.metadata.annotations['heatstack.dev/stack'] == object.metadata.name ||
        params.metadata.annotations['heatstack.dev/stack'].startsWith(object.metadata.name + '.cloud-'))) ||
        authorizer.group('').resource('secrets').namespace(request.namespace).name(params.metadata.name).check('get').allowed()
      messageExpression: '''an abandoned stack has this name, and its state is in Secret "'' + params.metadata.name + ''", which you may not get'''
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: heatstack-abandoned-state
spec:
  policyName: heatstack-abandoned-state
  validationActions:
    - Deny
  paramRef:
    selector:
      matchLabels:
        heatstack.dev/abandoned: 'true'
    parameterNotFoundAction: Allow
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: heatstack-orphan-finalizer
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - apiGroups:
          - heatstack.dev
        apiVersions:
          - '*'
        resources:
          - heatstacks
        operations:
          - UPDATE
        scope: '*'
  validations:
    - expression: |-
        !has(oldObject.metadata.deletionTimestamp) || !(has(oldObject.metadata.finalizers) && 'orphan' in oldObject.metadata.finalizers) ||
        has(object.metadata.finalizers) && 'orphan' in object.metadata.finalizers ||
        !(has(object.metadata.finalizers) && 'heatstack.dev/stack' in object.metadata.finalizers)
      message: the finalizer "orphan" stays until the operator has abandoned the stack
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: heatstack-orphan-finalizer
spec:
  policyName: heatstack-orphan-finalizer
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: heatstack-argocd-actions
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - apiGroups:
          - heatstack.dev
        apiVersions:
          - '*'
        resources:
          - heatstacks
        operations:
          - UPDATE
        scope: '*'
  matchConditions:
    - name: changes-parameters
      expression: |-
        has(oldObject.spec.parameters) &&
        (!has(object.spec.parameters) || object.spec.parameters != oldObject.spec.parameters)
  variables:
    - name: now
      expression: 'has(object.metadata.annotations) ? object.metadata.annotations : {}'
    - name: before
      expression: 'has(oldObject.metadata.annotations) ? oldObject.metadata.annotations : {}'
  validations:
    - expression: |-
        !variables.now.exists(x, (x == 'heatstack.dev/approve' && !has(request.options.fieldManager) ||
        x.startsWith('heatstack.dev/') && variables.now[x].matches('(^|@)argocd-[0-9]+$')) &&
        variables.now[x] != (x in variables.before ? variables.before[x] : ""))
      message: this action would change spec.parameters, because Argo CD drops nulls and turns {} in a list into []. Use kubectl heat, or move such values to an environment file
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: heatstack-argocd-actions
spec:
  policyName: heatstack-argocd-actions
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: heatstack-api-label
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - apiGroups:
          - heatstack.dev
        apiVersions:
          - '*'
        resources:
          - heatstacks
        operations:
          - CREATE
          - UPDATE
        scope: '*'
  matchConditions:
    - name: sets-project-label
      expression: |-
        (has(object.metadata.labels) && 'heatstack.dev/project' in object.metadata.labels ?
        object.metadata.labels['heatstack.dev/project'] : '') != '' &&
        (oldObject == null || (has(oldObject.metadata.labels) && 'heatstack.dev/project' in oldObject.metadata.labels ?
        oldObject.metadata.labels['heatstack.dev/project'] : '') !=
        (has(object.metadata.labels) && 'heatstack.dev/project' in object.metadata.labels ?
        object.metadata.labels['heatstack.dev/project'] : ''))
  validations:
    - expression: authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed()
      message: the label heatstack.dev/project lets Heat's API show the stack's secrets, so you need "get" on every Secret in the namespace
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: heatstack-api-label
spec:
  policyName: heatstack-api-label
  validationActions:
    - Deny
