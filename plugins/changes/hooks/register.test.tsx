import type { On } from 'claude-code'
import { expect, test } from 'claude-code/testing'

const FRAME = { plugin: 'changes', bodyColumns: 60, scroll: { offset: 0, bodyRows: 30 }, view: {} } as const
const DIFF = { type: 'diff', path: 'a.js', source: '@@ -1,1 +1,1 @@\n-old\n+new\n' }

function row(text: string, ...labels: string[]): object {
  const buttons = labels.map(label => ({ key: label, label, action: label }))
  return { type: 'line', indent: 0, spans: [{ text, tone: 'plain' }], buttons, wraps: false }
}

/** What the binary answers to the end of a turn, to `/changes`, and to a press of each button. */
const ANSWERS: Record<string, object> = {
  '"turn_end"': { band: row('Turn #1 changed 1 file', 'Open') },
  '{"command":""}': { opens_pane: true, pane: { rows: [DIFF] }, pane_text: '' },
  '{"command":"log"}': { output: { text: 'M a.js', exit_code: 0 } },
  '{"press":"Open"}': { opens_pane: true, pane: { rows: [row('M a.js', 'Revert'), DIFF] } },
  '{"press":"Revert"}': { pane: { rows: [row('Would rewrite a.js', 'Confirm revert (#1)')] } },
}

function standIn(on: On, { hasScreen = true, failure = '' } = {}): void {
  on('session.root', () => ({ value: '/project' }))
  on('session.id', () => ({ value: 'id' }))
  on('ui.open', () => ({ value: hasScreen ? { isPlaced: true } : { isPlaced: false, reason: 'headless' } }))
  on('turn.complete', (_, { answer }) => ({ text: answer }))
  on('ui.render', ($, e) => $.ui.resolve(e).Box({}))
  on('process.run', (_, { init }) => {
    const { trigger } = JSON.parse(String(init?.stdin)) as { trigger: unknown }
    const stdout = JSON.stringify({ band: null, stamp: null, output: null, ...ANSWERS[JSON.stringify(trigger)] })
    const exitCode = failure === '' ? 0 : 2
    return { value: { exitCode, stdout, stderr: failure, isStdoutTruncated: false, isStderrTruncated: false } }
  })
}

const COMMAND = {
  command: 'changes',
  args: '',
  origin: { kind: 'composer' },
  presentation: { isFullscreen: false, columns: 80 },
} as const

test('with no screen the log is printed, for the user alone', async ($, on) => {
  standIn(on, { hasScreen: false })
  expect(await $.command.run(COMMAND)).toMatchObject({ text: 'M a.js', isTextDisplayOnly: true })
})

test("the launcher's message is the answer while there is no binary", async ($, on) => {
  standIn(on, { failure: 'Changes is being set up.\n' })
  expect(await $.command.run(COMMAND)).toMatchObject({ text: 'Changes is being set up.', exitCode: 2 })
})

for (const surface of ['terminal', 'desktop'] as const) {
  test(`a command's output is drawn as it is, on the ${surface}`, async ($, on) => {
    standIn(on)
    const props = { command: 'changes', args: 'log', text: 'M __init__.py', isErrored: false }
    const output = await $.ui.mount({ plugin: 'changes', surface, component: 'CommandOutput', props })
    expect(await output.find({ type: 'Text', text: props.text })).toBeDefined()
  })

  test(`the band leads to a diff and on to a revert, on the ${surface}`, async ($, on) => {
    standIn(on)
    const { plugin, ...frame } = FRAME
    await $.turn.complete({ answer: 'Done.', turnId: 'one', reason: 'answer', durationMs: 5, isAborted: false })
    const bandProps = { ...frame, hasSurvey: false, isCollapsed: false, isWorking: false, maxRows: 3 }
    const band = await $.ui.mount({ plugin, surface, component: 'AbovePrompt', props: bandProps })
    await band.press({ key: 'Open' })
    expect(await band.find({ type: 'Button' })).toBeUndefined()

    const paneProps = { ...frame, title: 'Changes', isFocused: true, placement: 'dock' } as const
    const pane = await $.ui.mount({ plugin, surface, component: 'Pane', requestId: plugin, props: paneProps })
    expect(await pane.find({ type: 'Code' })).toMatchObject({ props: { format: 'diff', source: DIFF.source } })
    await pane.press({ key: 'Revert' })
    expect(await pane.find({ type: 'Text', text: /Would rewrite a.js/ })).toBeDefined()
  })
}
