// What the three mods' modules share. `cargo xtask sync` copies plugins/common/notary.tsx into each
// plugin, because a module cannot import from outside its own: edit that one, not a copy.
//
// It tells the mod's binary what happened and draws the answer. Every decision is the binary's;
// crates/notary-core/src/ui.rs is the other end.

import type { CommandRunResult, EngineInterface, On, RenderElement, RenderInput, TextProps } from 'claude-code'

export type Mod = {
  /** Of the plugin, its launcher and its pane. */
  name: string
  title: string
  /** The slash command, without the slash. */
  command: string
  description: string
  argumentHint: string
  /** Whether the command runs at once when it is typed while Claude works. */
  isImmediate?: true
  /** Whether the band is asked for on resume, and again while it shows, as files can change under it. */
  hasLiveBand?: true
  /** Hears each state that the binary leaves, and `null` when the conversation ends. */
  onState?: (state: unknown) => void
}

type Tone = 'plain' | 'strong' | 'dim' | 'good' | 'warning' | 'bad' | 'accent'
type Press = { key: string; label: string; action: unknown; hotkey?: string }
type Line = { indent: number; spans: { text: string; tone: Tone }[]; buttons: Press[]; wraps: boolean }
type Row = ({ type: 'line' } & Line) | { type: 'diff'; path: string; source: string }
type Trigger = 'refresh' | 'prompt' | 'turn_end' | 'agent_end' | { press: unknown } | { command: string }

type Response = {
  state: unknown
  pane: { rows: Row[] } | null
  pane_text: string | null
  opens_pane: boolean
  focus?: string | null
  fill?: string | null
  band: Line | null
  stamp: string | null
  output: { text: string; exit_code: number } | null
}

/** What is on the screen, and what the binary asked to be reminded of. */
type Screen = {
  mod: Mod
  state: unknown
  rows: Row[]
  band: Line | null
  isPaneOpen: boolean
  /** Requests go one at a time, so that each carries the state that the last one left. */
  queue: Promise<unknown>
  isRefreshQueued: boolean
  /** The command that was last put into the prompt. */
  filled?: string
  bandTimer?: { cancel: () => void }
}

type Surface = RenderInput<'Pane' | 'AbovePrompt'>

const STYLES: Record<Tone, TextProps> = {
  plain: {},
  strong: { bold: true },
  dim: { dimColor: true },
  good: { color: 'success' },
  warning: { color: 'warning' },
  bad: { color: 'error' },
  accent: { color: 'suggestion' },
}

/** An audit runs the user's tests again, which takes far longer than the default 30 s. */
const COMMAND_TIMEOUT_MS = 600_000
/** Where the pane sits above the prompt, it would otherwise get about six. */
const PANE_ROWS = 24
/** The most of a command's output that is drawn. The client stops at 100,000 characters. */
const OUTPUT_CHARS = 90_000
const OUTPUT_LINES = 2000
/** A live band is asked for this often, until the user has been away for ten minutes. */
const BAND_POLL_MS = 3000
const BAND_POLLS = 200

export function connect(on: On, mod: Mod): void {
  const screen: Screen = {
    mod,
    state: null,
    rows: [],
    band: null,
    isPaneOpen: false,
    queue: Promise.resolve(),
    isRefreshQueued: false,
  }

  on('session.start', async ($, e, next) => {
    const { command: name, description, argumentHint, isImmediate } = mod
    await $.command.register({ name, description, argumentHint, ...(isImmediate && { immediate: true }) })
    return next(e)
  })

  on('classic.SessionStart', async ($, e, next) => {
    const result = await next(e)
    if (mod.hasLiveBand && e.source !== 'startup') void send($, screen, 'refresh')
    return result
  })

  on('session.end', ($, e, next) => {
    screen.state = null
    mod.onState?.(null)
    screen.band = null
    screen.bandTimer?.cancel()
    screen.rows = [notice('This conversation has ended.')]
    $.ui.invalidate('ui.render')
    return next(e)
  })

  on('command.run', { command: mod.command }, async ($, e): Promise<CommandRunResult> => {
    const { output } = await send($, screen, { command: e.args })
    return output === null ? {} : { text: output.text, exitCode: output.exit_code, isTextDisplayOnly: true }
  })

  on('classic.UserPromptSubmit', async ($, e, next) => {
    const result = await next(e)
    const isTyped = !e.prompt.startsWith('<task-notification>')
    if (screen.band !== null || screen.isPaneOpen) await send($, screen, isTyped ? 'prompt' : 'refresh')
    return result
  })

  on('classic.PostToolBatch', async ($, e, next) => {
    const result = await next(e)
    follow($, screen)
    return result
  })

  // Clients before the Interrupt event refuse a module that names it.
  on('classic.*', async ($, e, next) => {
    const result = await next(e)
    if ('hook_event_name' in e && e.hook_event_name === 'Interrupt') await send($, screen, 'turn_end')
    return result
  })

  on('turn.complete', async ($, e, next) => {
    const result = await next(e)
    const { stamp } = await send($, screen, e.agentId === undefined ? 'turn_end' : 'agent_end')
    return stamp === null || e.isAborted ? result : { ...result, text: stamp }
  })

  on('ui.close', (_, e, next) => {
    if (e.id === mod.name) screen.isPaneOpen = false
    return next(e)
  })

  on('ui.render', { component: 'Pane', requestId: mod.name }, ($, e) => {
    const { Box } = $.ui.resolve(e)
    return <Box flexDirection="column">{screen.rows.map(row => drawRow($, e, screen, row))}</Box>
  })

  on('ui.render', { component: 'CommandOutput', props: { command: mod.command } }, ($, e) => drawOutput($, e))

  on('ui.render', { component: 'AbovePrompt' }, async ($, e, next) => {
    if (screen.band === null || e.props.hasSurvey) return next(e)
    const { Box } = $.ui.resolve(e)
    // On older clients the mods share one chain, and the others' bands are further down it.
    const others = await next(e)
    return (
      <Box flexDirection="column">
        {drawLine($, e, screen, screen.band)}
        {others}
      </Box>
    )
  })
}

/** Keeps an open pane up to date with a running turn, without holding the turn up. */
function follow($: EngineInterface, screen: Screen): void {
  if (!screen.isPaneOpen || screen.isRefreshQueued) return
  screen.isRefreshQueued = true
  void send($, screen, 'refresh')
}

function send($: EngineInterface, screen: Screen, trigger: Trigger, polls = 0): Promise<Response> {
  const sent = screen.queue.then(() => exchange($, screen, trigger, polls))
  screen.queue = sent.catch(() => undefined)
  return sent
}

async function exchange($: EngineInterface, screen: Screen, trigger: Trigger, polls: number): Promise<Response> {
  screen.isRefreshQueued = false
  const response = await ask($, screen, trigger).catch((error: unknown) => failure(screen, error))
  screen.state = response.state
  screen.mod.onState?.(response.state)
  screen.rows = response.pane?.rows ?? screen.rows
  screen.band = response.band
  screen.bandTimer?.cancel()
  if (screen.mod.hasLiveBand && screen.band !== null && polls < BAND_POLLS) {
    screen.bandTimer = $.clock.after(BAND_POLL_MS, () => void send($, screen, 'refresh', polls + 1))
  }
  $.ui.invalidate('ui.render')
  // Refused unless the pane has the keyboard, and then there is nothing to move.
  if (typeof response.focus === 'string') void $.ui.focus({ requestId: screen.mod.name, key: response.focus })
  if (typeof response.fill === 'string') await fill($, screen, response.fill)
  if (!response.opens_pane) return response

  const { name, title } = screen.mod
  const { isPlaced } = await $.ui.open({ id: name, title, focus: true, closeOnEscape: true, rows: PANE_ROWS })
  screen.isPaneOpen = isPlaced
  return isPlaced ? response : { ...response, output: response.output ?? { text: response.pane_text ?? '', exit_code: 0 } }
}

/** Puts a command into the prompt and hands the keyboard back. Words that the user has typed stay. */
async function fill($: EngineInterface, screen: Screen, text: string): Promise<void> {
  const draft = (await $.prompt.read()).text
  if (draft.trim() !== '' && draft !== screen.filled) return $.ui.toast('Send or clear your prompt first.')
  await $.ui.close({ id: screen.mod.name })
  screen.isPaneOpen = false
  screen.filled = text
  await $.prompt.fill({ text })
}

async function ask($: EngineInterface, screen: Screen, trigger: Trigger): Promise<Response> {
  // The id changes at /clear, and the client's folder follows Claude's `cd`.
  const session = await $.session.id()
  const root = await $.session.root()
  const stdin = JSON.stringify({ session, root, state: screen.state, is_pane_open: screen.isPaneOpen, trigger })
  const limit = typeof trigger === 'string' ? {} : { timeoutMs: COMMAND_TIMEOUT_MS }
  const ran = await $.process.run([`${$.plugin.root}/libexec/${screen.mod.name}`, 'ui'], { cwd: root, stdin, ...limit })
  if (ran.exitCode !== 0) throw new Error(ran.stderr.trim())
  return JSON.parse(ran.stdout) as Response
}

/** Shown only where the user is looking: in an open pane, or as a command's output. */
function failure(screen: Screen, error: unknown): Response {
  const text = error instanceof Error ? error.message : String(error)
  return {
    state: screen.state,
    pane: { rows: text.split('\n').map(notice) },
    pane_text: null,
    opens_pane: false,
    band: null,
    stamp: null,
    output: { text, exit_code: 2 },
  }
}

function notice(text: string): Row {
  return { type: 'line', indent: 0, spans: [{ text, tone: 'dim' }], buttons: [], wraps: true }
}

/** The client would draw it as Markdown, where `__init__.py` reads `init.py`. */
function drawOutput($: EngineInterface, e: RenderInput<'CommandOutput'>): RenderElement {
  const { Box, Text } = $.ui.resolve(e)
  const lines = e.props.text.slice(0, OUTPUT_CHARS).split('\n', OUTPUT_LINES)
  const shown = lines.join('\n') === e.props.text ? lines : [...lines, '… The rest shows from a shell.']
  return (
    <Box>
      {e.surface === 'terminal' && (
        <Box flexShrink={0} paddingX={2}>
          <Text dimColor>⎿</Text>
        </Box>
      )}
      <Box flexDirection="column">
        {shown.map(line => (
          <Box paddingLeft={line.length - line.trimStart().length}>
            <Text>{line.trimStart() || ' '}</Text>
          </Box>
        ))}
      </Box>
    </Box>
  )
}

function drawRow($: EngineInterface, e: Surface, screen: Screen, row: Row): RenderElement {
  if (row.type === 'line') return drawLine($, e, screen, row)
  const { Code } = $.ui.resolve(e)
  return <Code format="diff" path={row.path} source={row.source} />
}

function drawLine($: EngineInterface, e: Surface, screen: Screen, line: Line): RenderElement {
  const { Box, Button, Text } = $.ui.resolve(e)
  const words = line.spans.map(span => <Text {...STYLES[span.tone]}>{span.text}</Text>)
  const buttons = line.buttons.map(({ key, label, action, hotkey }) => (
    <Box flexShrink={0}>
      <Button
        key={key}
        label={label}
        {...(hotkey === undefined ? {} : { hotkey })}
        // The press has to last until the pane opens: below 144 columns, none opens unasked.
        onPress={() => send($, screen, { press: action })}
      />
    </Box>
  ))
  if (words.length === 0 && buttons.length === 0) return <Text> </Text>
  return (
    <Box paddingLeft={line.indent} columnGap={1} flexWrap={words.length === 0 ? 'wrap' : 'nowrap'}>
      {words.length > 0 && <Text wrap={line.wraps ? 'wrap' : 'truncate-end'}>{words}</Text>}
      {buttons}
    </Box>
  )
}
