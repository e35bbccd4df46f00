import type { On } from 'claude-code'
import { expect, test } from 'claude-code/testing'

const SURFACES = ['terminal', 'desktop'] as const
const USAGE = { input_tokens: 1, output_tokens: 1, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 }
const COMMAND = {
  command: 'receipts',
  origin: { kind: 'composer' },
  presentation: { isFullscreen: true, columns: 80 },
} as const
const PANE = {
  plugin: 'receipts',
  component: 'Pane',
  requestId: 'receipts',
  props: {
    title: 'Receipts',
    isFocused: true,
    bodyColumns: 80,
    placement: 'dock',
    scroll: { offset: 0, bodyRows: 20 },
    view: {},
  },
} as const

type Asked = Record<string, unknown>

/** Stands for the client and the binary, and returns what the binary was sent. */
function serve(on: On, answer: (asked: Asked) => unknown): Asked[] {
  const requests: Asked[] = []
  on('session.id', () => ({ value: 'one' }))
  on('session.root', () => ({ value: '/project' }))
  on('ui.open', () => ({ value: { isPlaced: true } }))
  on('classic.Stop', () => ({}))
  on('process.run', (_, e) => {
    const asked = JSON.parse(e.init?.stdin ?? '') as Asked
    requests.push(asked)
    const stdout = JSON.stringify(answer(asked))
    return { value: { exitCode: 0, stdout, stderr: '', isStdoutTruncated: false, isStderrTruncated: false } }
  })
  return requests
}

function line(text: string, ...buttons: string[]): object {
  const presses = buttons.map(label => ({ key: label, label, action: label.toLowerCase() }))
  return { type: 'line', indent: 0, spans: [{ text, tone: 'bad' }], buttons: presses, wraps: false }
}

function response(fields: object): object {
  return { state: null, pane: null, pane_text: null, opens_pane: false, band: null, stamp: null, output: null, ...fields }
}

for (const surface of SURFACES) {
  test(`the pane draws the verdicts and sends a press back, on the ${surface}`, async ($, on) => {
    const pane = { rows: [line('❌ Contradicted', 'Older')] }
    const requests = serve(on, () => response({ pane, opens_pane: true }))

    await $.command.run({ ...COMMAND, args: '' })
    const ui = await $.ui.mount({ ...PANE, surface })
    expect((await ui.find({ type: 'Text', text: /Contradicted/ }))?.text).toBe('❌ Contradicted')
    await ui.press({ key: 'Older' })
    expect(requests.at(-1)?.['trigger']).toEqual({ press: 'older' })
  })

  test(`the band shows the verdict until it is dismissed, on the ${surface}`, async ($, on) => {
    const band = line('❌ Contradicted: npm test failed', 'Dismiss')
    serve(on, asked => response(JSON.stringify(asked['trigger']).includes('dismiss') ? {} : { band }))

    await $.command.run({ ...COMMAND, args: 'log' })
    const props = { hasSurvey: false, isCollapsed: false, isWorking: false, maxRows: 5, bodyColumns: 80, scroll: { offset: 0, bodyRows: 5 }, view: {} }
    const ui = await $.ui.mount({ plugin: 'receipts', component: 'AbovePrompt', surface, props })
    expect(await ui.find({ type: 'Text', text: /npm test failed/ })).toBeDefined()
    await ui.press({ key: 'Dismiss' })
    expect(await ui.find({ type: 'Text', text: /npm test failed/ })).toBeUndefined()
  })
}

test("smart check sends the binary's prompt, and hands the reply back", async ($, on) => {
  const requests = serve(on, asked => ({ prompt: asked['reply'] === null ? 'Is it a claim?' : null }))
  const prompts: unknown[] = []
  on('model.complete', (_, e) => {
    prompts.push(e.prompt)
    return { value: { isAnswered: true, text: '1 yes', usage: USAGE } }
  })

  await $.classic.Stop({ stop_hook_active: false, last_assistant_message: 'Done, but one is left.' })
  expect(prompts).toEqual(['Is it a claim?'])
  expect(requests.map(asked => asked['reply'])).toEqual([null, '1 yes'])
})

test('no process is started at Stop while smart check is known to be off', async ($, on) => {
  const requests = serve(on, asked => {
    const isOn = JSON.stringify(asked).includes('smartCheck true')
    return response({ prompt: null, state: { smart_check: isOn } })
  })
  const asksAfter = async (args: string): Promise<boolean> => {
    await $.command.run({ ...COMMAND, args })
    await $.classic.Stop({ stop_hook_active: false, last_assistant_message: 'Done, but one is left.' })
    return requests.at(-1)?.['answer'] !== undefined
  }

  expect([await asksAfter('log'), await asksAfter('config smartCheck true')]).toEqual([false, true])
})

test('a model that does not answer in time settles nothing', async ($, on) => {
  const requests = serve(on, () => ({ prompt: 'Is it a claim?' }))
  on('model.complete', () => ({ value: { isAnswered: false, reason: 'aborted', usage: USAGE } }))

  await $.classic.Stop({ stop_hook_active: false, last_assistant_message: 'Done, but one is left.' })
  expect(requests.length).toBe(1)
})
