import { containerTypes } from './containers.ts'
import { order } from './order.ts'
import { secret } from './secret.ts'

export const barbicanTypes = [secret, order, ...containerTypes]
