import type { EngineInterface, Register } from 'claude-code'

import { connect } from './notary'

type State = { smart_check: boolean }

/** No answer in this time means no claim. The turn's end waits for it. */
const SMART_CHECK_TIMEOUT_MS = 5000

export const register: Register = (on, options) => {
  // `receipts config` can turn it on for one conversation, which only the binary knows.
  let isKnownOff = false

  connect(on, {
    name: 'receipts',
    title: 'Receipts',
    command: 'receipts',
    description: "See whether Claude's claims of success held",
    argumentHint: '[print [N|all] | audit | check | log | reset | config | …]',
    hasLiveBand: true,
    onState: state => {
      isKnownOff = (state as State | null)?.smart_check === false
    },
  })

  // What comes before `next` runs before the Stop hook, which judges the answer.
  on('classic.Stop', async ($, e, next) => {
    const mayBeOn = options['smartCheck'] === true || !isKnownOff
    if (mayBeOn) await smartCheck($, e.last_assistant_message ?? '').catch(() => undefined)
    return next(e)
  })
}

/** The binary gives no prompt unless smart check is on and a sentence is unsettled. */
async function smartCheck($: EngineInterface, answer: string): Promise<void> {
  const prompt = await consult($, answer, null)
  if (prompt === null) return
  const reply = await $.model.complete({ model: 'haiku', prompt, maxTokens: 100, timeoutMs: SMART_CHECK_TIMEOUT_MS })
  if (reply.isAnswered) await consult($, answer, reply.text)
}

async function consult($: EngineInterface, answer: string, reply: string | null): Promise<string | null> {
  const stdin = JSON.stringify({ session: await $.session.id(), answer, reply })
  const ran = await $.process.run([`${$.plugin.root}/libexec/receipts`, 'smart-check'], { cwd: await $.session.root(), stdin })
  return ran.exitCode === 0 ? (JSON.parse(ran.stdout) as { prompt: string | null }).prompt : null
}
