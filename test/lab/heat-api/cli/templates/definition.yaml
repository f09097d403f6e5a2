inputs: [{ name: greeting, default: hello }]
outputs: [{ name: result }, { name: trouble, error_output: true }]
options: { script: { shell: sh } }
