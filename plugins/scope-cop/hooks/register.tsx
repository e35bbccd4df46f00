import type { PromptOrigin, Register } from 'claude-code'

import { connect } from './notary'

/** The origins that show that no person typed a prompt. Any other counts as a person. */
const RELAYED: PromptOrigin['kind'][] = [
  'auto-continuation',
  'channel',
  'coordinator',
  'observer',
  'observer-activity',
  'peer',
  'peer-send-message',
  'plugin',
  'projects-relay',
  'scheduled-trigger',
  'task-notification',
]

export const register: Register = on => {
  // Only a module hears where a prompt came from, so it fills in the field that tells the hook.
  const relayed = new Set<string>()

  on('prompt.submit', (_, e, next) => {
    if (RELAYED.includes(e.origin.kind)) relayed.add(e.text)
    else relayed.delete(e.text)
    return next(e)
  })

  // An event can have a second hook only under a matcher, and `connect` adds the first.
  on('classic.UserPromptSubmit', { hook_event_name: 'UserPromptSubmit' }, (_, e, next) =>
    next(relayed.delete(e.prompt) ? { ...e, source: 'system' } : e),
  )

  connect(on, {
    name: 'scope-cop',
    title: 'Scope Cop',
    command: 'scope',
    description: 'Hold this task to the paths that you name',
    argumentHint: '[<patterns> | add <patterns> | allow <paths> | read-only | clear | explain <path> | …]',
    isImmediate: true,
    hasLiveBand: true,
  })
}
