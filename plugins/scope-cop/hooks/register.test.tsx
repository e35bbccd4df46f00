import type { On } from 'claude-code'
import { expect, test } from 'claude-code/testing'

type Request = { session: string; root: string; state: unknown; trigger: unknown }

const SURFACES = ['terminal', 'desktop'] as const
const SITE = { bodyColumns: 80, scroll: { offset: 0, bodyRows: 20 }, view: {} } as const
const PANE = {
  plugin: 'scope-cop',
  component: 'Pane',
  requestId: 'scope-cop',
  props: { ...SITE, title: 'Scope Cop', isFocused: true, placement: 'dock' },
} as const
const BAND = {
  plugin: 'scope-cop',
  component: 'AbovePrompt',
  props: { ...SITE, hasSurvey: false, isCollapsed: false, isWorking: false, maxRows: 4 },
} as const
const TYPED = { command: 'scope', origin: { kind: 'composer' }, presentation: { isFullscreen: true, columns: 80 } } as const

const SILENCE = { state: null, pane: null, pane_text: null, opens_pane: false, band: null, stamp: null, output: null }
const ALLOW = { key: 'allow', label: 'Allow', action: { allow: ['config.ini'] } }

function line(text: string, buttons: unknown[] = []): object {
  return { type: 'line', indent: 0, spans: [{ text, tone: 'plain' }], buttons, wraps: false }
}

/** Stands for the engine, and for a binary that gives these answers in turn. Returns what it is asked. */
function serve(on: On, answers: object[]): Request[] {
  const requests: Request[] = []
  on('session.id', () => ({ value: 'one' }))
  on('session.root', () => ({ value: '/project' }))
  on('ui.open', () => ({ value: { isPlaced: true } }))
  on('turn.complete', (_, e) => ({ text: e.answer }))
  on('ui.render', ($, e) => {
    const { Box } = $.ui.resolve(e)
    return <Box />
  })
  on('process.run', (_, e) => {
    const stdout = JSON.stringify({ ...SILENCE, ...answers[requests.length] })
    requests.push(JSON.parse(String(e.init?.stdin)) as Request)
    return { value: { exitCode: 0, stdout, stderr: '', isStdoutTruncated: false, isStderrTruncated: false } }
  })
  return requests
}

test('/scope hands its patterns over as they were typed', async ($, on) => {
  const requests = serve(on, [{ output: { text: 'Scope: src/**', exit_code: 0 } }])

  const result = await $.command.run({ ...TYPED, args: 'src\\ "my docs" !*.md' })

  expect(result.text).toBe('Scope: src/**')
  expect(requests).toMatchObject([{ session: 'one', root: '/project', trigger: { command: 'src\\ "my docs" !*.md' } }])
})

test('the hook is told of a prompt that no person typed', async ($, on) => {
  const sources: unknown[] = []
  on('prompt.submit', (_, e) => ({ text: e.text }))
  on('classic.UserPromptSubmit', (_, e) => {
    sources.push(e.source)
    return {}
  })

  for (const kind of ['scheduled-trigger', 'composer'] as const) {
    await $.prompt.submit({ text: 'edit config.ini', wait: false, origin: { kind } })
    await $.classic.UserPromptSubmit({ prompt: 'edit config.ini' })
  }

  expect(sources).toEqual(['system', undefined])
})

for (const surface of SURFACES) {
  test(`the pane is drawn again after Allow, on the ${surface}`, async ($, on) => {
    const requests = serve(on, [
      { opens_pane: true, pane: { rows: [line('flagged config.ini', [ALLOW])] } },
      { pane: { rows: [line('approved config.ini')] } },
    ])
    await $.command.run({ ...TYPED, args: '' })
    const pane = await $.ui.mount({ ...PANE, surface })
    expect(await pane.find({ type: 'Text', text: /flagged config.ini/ })).toBeDefined()

    await pane.press({ key: 'allow' })

    expect(requests[1]?.trigger).toEqual({ press: ALLOW.action })
    expect(await pane.find({ type: 'Text', text: /approved config.ini/ })).toBeDefined()
    await pane.unmount()
  })

  test(`the band shows a request until it is allowed, on the ${surface}`, async ($, on) => {
    const requests = serve(on, [{ band: line('Claude asks for config.ini', [ALLOW]) }, {}])
    await $.turn.complete({ answer: 'May I?', durationMs: 1, isAborted: false, turnId: 'one', reason: 'answer' })
    const band = await $.ui.mount({ ...BAND, surface })
    expect(await band.find({ type: 'Text', text: /Claude asks for config.ini/ })).toBeDefined()

    await band.press({ key: 'allow' })

    expect(requests.map(request => request.trigger)).toEqual(['turn_end', { press: ALLOW.action }])
    expect(await band.find({ type: 'Button' })).toBeUndefined()
    await band.unmount()
  })
}
