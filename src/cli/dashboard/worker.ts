import { type MessagePort, parentPort, workerData } from 'node:worker_threads'
import { clusterFromKubeconfig } from '../../client/cluster/kubeconfig.ts'
import type { KubectlFlags } from '../../client/text/shell.ts'
import { Session } from './session/session.ts'
import { runTask } from './task-table.ts'

const session = new Session(clusterFromKubeconfig(workerData as KubectlFlags))

parentPort?.on('message', ({ task, input, replyTo }: { task: string; input: unknown; replyTo: MessagePort }) => {
  void runTask(session, task, input).then((answer) => replyTo.postMessage(answer))
})
