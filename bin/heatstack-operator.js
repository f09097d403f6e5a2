#!/usr/bin/env node
import { execFileSync } from 'node:child_process'
import { isSupportedNode, launch } from './launch.js'

// With memory to spare, V8 keeps over 100 MiB for new objects and lets garbage grow to three times the live heap.
// It reads these only as it starts, so the process starts again, in place, unless someone has chosen already.
const HEAP_FLAGS = ['--max-semi-space-size=8', '--heap-growing-percent=20']
// This compacts the heap, of which a third is otherwise holes. Alone it would also shrink the room for new objects.
const SAVER = '--memory-saver-mode'

/**
 * Node refuses to start with an option that its V8 does not have.
 * @returns {string[]}
 */
function saverFlags() {
  return execFileSync(process.execPath, ['--v8-options']).includes(SAVER) ? [SAVER, '--min-semi-space-size=8'] : []
}

// Host names are looked up on half of this pool's threads, so by default two that never resolve would hold up all others.
// The pool has been made before a module runs, so this too needs the new start.
const ENVIRONMENT = {
  UV_THREADPOOL_SIZE: '64',
  // glibc would give each thread a pool of memory of its own, and seldom return any of it.
  MALLOC_ARENA_MAX: '2',
}

const chosen = /semi[-_]space/.test(`${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS}`)
const settled = chosen && process.env.UV_THREADPOOL_SIZE !== undefined
if (!settled && process.platform === 'linux' && isSupportedNode(process.versions.node) && process.execve) {
  const flags = chosen ? [] : [...HEAP_FLAGS, ...saverFlags()]
  process.execve(process.execPath, [process.execPath, ...flags, ...process.execArgv, ...process.argv.slice(1)], {
    ...ENVIRONMENT,
    ...process.env,
  })
}

launch('heatstack-operator', 'controller/main.js')
