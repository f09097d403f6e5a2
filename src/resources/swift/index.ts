import { container } from './container.ts'

export const swiftTypes = [container]
