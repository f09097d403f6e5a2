apiVersion: v2
name: heatstack-operator
description: A Kubernetes operator that runs OpenStack Heat templates without Heat
type: application
version: 0.1.0
appVersion: 0.1.0
# ValidatingAdmissionPolicy is stable from here on.
kubeVersion: '>=1.30.0-0'
keywords: [heat, openstack, operator]
