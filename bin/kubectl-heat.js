#!/usr/bin/env node
import { launch } from './launch.js'

launch('kubectl-heat', 'cli/main.cjs')
