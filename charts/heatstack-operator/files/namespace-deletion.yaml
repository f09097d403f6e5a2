# Kubernetes deletes a namespace's Roles and RoleBindings together with its HeatStacks, which would leave an operator
# that has rights only there unable to delete their resources. This policy makes it delete them afterwards.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: heatstack-namespace-deletion
spec:
  failurePolicy: Ignore
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: [v1]
        operations: [DELETE]
        resources: [roles, rolebindings]
        scope: Namespaced
  matchConditions:
    # The namespace controller deletes whole collections. Anyone who names the object may still delete it.
    - name: whole-collection
      expression: "!has(request.name) || request.name == ''"
    - name: role-of-ours
      expression: "(has(dyn(oldObject).roleRef) ? dyn(oldObject).roleRef.name : oldObject.metadata.name).contains('heatstack')"
  variables:
    - name: conditions
      expression: "has(namespaceObject.status.conditions) ? namespaceObject.status.conditions : []"
    # The conditions describe the controller's last pass, which was a whole one if it met this policy.
    - name: counted
      expression: variables.conditions.exists(c, c.status == 'True' && c.message.contains('heatstack-namespace-deletion'))
    - name: stacksRemain
      expression: variables.conditions.exists(c, c.type == 'NamespaceFinalizersRemaining' && c.message.contains('heatstack.dev/'))
  validations:
    - expression: namespaceObject.status.phase != 'Terminating' || (variables.counted && !variables.stacksRemain)
      message: kept until the namespace's HeatStacks and their state are gone
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: heatstack-namespace-deletion
spec:
  policyName: heatstack-namespace-deletion
  validationActions: [Deny]
