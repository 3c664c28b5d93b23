#!/usr/bin/env node
// npm links a workspace's commands before it builds dist/, and passes over any whose file is absent.
import '../dist/cli.js';
