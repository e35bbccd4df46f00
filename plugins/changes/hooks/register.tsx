import type { Register } from 'claude-code'

import { connectReviewer } from './notary'

export const register: Register = on => {
  connectReviewer(on, {
    name: 'changes',
    title: 'Changes',
    command: 'changes',
    description: "Review Claude's changes: keep, revert or comment",
    argumentHint: '[log | diff | revert <turn> [paths] | comment <path> <text> | redo | restore | show | …]',
    hasLiveBand: true,
    fitsPane: true,
    withoutScreen: 'log',
  })
}
