#!/usr/bin/env node
import { launch } from './launch.js'

launch('heatstack-api', 'heat-api/main.js')
