#!/usr/bin/env node
import { launch } from './launch.js'

launch('heatstack-operator', 'controller/main.js')
