// What the three mods' modules share. `cargo xtask sync` copies plugins/common/notary.tsx into each
// plugin, because a module cannot import from outside its own: edit that one, not a copy.
//
// It tells the mod's binary what happened and draws the answer. Every decision is the binary's;
// crates/notary-core/src/ui/pane.rs is the other end.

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
  /** Whether the binary lays the pane out to its size, and so has to hear when that changes. */
  fitsPane?: true
  /** The subcommand whose output stands in for the pane where none can be drawn. */
  withoutScreen?: string
  /** Hears each state that the binary leaves, and `null` when the conversation ends. */
  onState?: (state: unknown) => void
}

type Tone = 'plain' | 'strong' | 'dim' | 'good' | 'warning' | 'bad' | 'accent'
type Press = { key: string; label: string; action: unknown; hotkey?: string; is_plain?: boolean }
type Span = { text: string; tone: Tone; link?: Press }
type Line = { indent: number; spans: Span[]; buttons: Press[]; wraps: boolean }
type View = { rows: Row[] }
type Row =
  | ({ type: 'line' } & Line)
  | { type: 'diff'; path: string; source: string }
  | { type: 'columns'; left: View; width: number; right: View }
  | { type: 'field'; key: string; placeholder: string; action: unknown }
type Trigger = 'refresh' | 'prompt' | 'turn_end' | 'agent_end' | { press: unknown } | { command: string }

type Response = {
  state: unknown
  pane: View | null
  pane_text: string | null
  opens_pane: boolean
  takes_window?: boolean
  prompt?: string | null
  editor?: string[] | null
  focus?: string | null
  fill?: string | null
  continues_with?: unknown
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
  size?: { columns: number; rows: number }
  /** A client that has given the pane the whole window can also give an editor the terminal. */
  hasBeenFull?: true
  /** Requests go one at a time, so that each carries the state that the last one left. */
  queue: Promise<unknown>
  isRefreshQueued: boolean
  /** The command that was last put into the prompt. */
  filled?: string
  bandTimer?: { cancel: () => void }
}

/** What goes with a trigger: a field's text, or how often a live band has been asked for. */
type Extras = { typed?: string; polls?: number }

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
/** The binary compares only the start of a prompt that was rewound. */
const PROMPT_CHARS = 2000
const LETTERS = 'abcdefghijklmnopqrstuvwxyz'.split('')

export function connect(on: On, mod: Mod): void {
  listen(on, mod, blankScreen(mod))
}

/**
 * The same for Changes, which also hears of a resume, the wheel and a rewind. Its hooks are here
 * because the oldest client does not let `$` pass to a function of another file.
 */
export function connectReviewer(on: On, mod: Mod): void {
  const screen = blankScreen(mod)
  listen(on, mod, screen)

  on('classic.SessionStart', { source: 'resume' }, async ($, e, next) => {
    const result = await next(e)
    void send($, screen, { press: 'Resumed' })
    return result
  })

  // A drawing that fits leaves the client nothing to scroll, so the wheel moves the diff within it.
  let unsent = 0
  on('ui.scroll', { requestId: mod.name }, ($, e, next) => {
    if (e.contentRows > e.bodyRows) return next(e)
    const isWaiting = unsent !== 0
    unsent += e.by
    if (!isWaiting) {
      void screen.queue.then(() => {
        const by = unsent
        unsent = 0
        return send($, screen, { press: { Review: { Scroll: by } } })
      })
    }
    return next(e)
  })

  // Clients before `session.load` refuse a module that names it.
  on('session.*', async ($, e, next) => {
    const event: string = next.event
    const load = e as { id?: string; messages?: readonly unknown[] }
    if (event !== 'session.load' || load.id === undefined || load.messages === undefined) return next(e)

    const rewound = (await $.session.messages()).slice(load.messages.length)
    const result = await next(e)
    const prompts = rewound.filter(row => row.role === 'user' && row.text !== '')
    if (!('skip' in (result as object))) {
      void send($, screen, { press: { Rewound: prompts.map(row => row.text.slice(0, PROMPT_CHARS)) } })
    }
    return result
  })
}

function blankScreen(mod: Mod): Screen {
  return { mod, state: null, rows: [], band: null, isPaneOpen: false, queue: Promise.resolve(), isRefreshQueued: false }
}

function listen(on: On, mod: Mod, screen: Screen): void {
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
    const response = await send($, screen, { command: e.args })
    const isUnseen = response.opens_pane && !screen.isPaneOpen && e.args.trim() === ''
    const { output } =
      isUnseen && mod.withoutScreen !== undefined ? await send($, screen, { command: mod.withoutScreen }) : response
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
    const size = { columns: e.props.bodyColumns, rows: e.props.scroll.bodyRows }
    if (e.props.placement === 'full') screen.hasBeenFull = true
    if (mod.fitsPane && JSON.stringify(size) !== JSON.stringify(screen.size)) {
      screen.size = size
      $.clock.after(0, () => void send($, screen, 'refresh'))
    }
    const { Box } = $.ui.resolve(e)
    return (
      <Box flexDirection="column">
        {drawRows($, e, screen, screen.rows)}
        {e.props.placement === 'full' && drawIdleKeys($, e, screen.rows)}
      </Box>
    )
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

function send($: EngineInterface, screen: Screen, trigger: Trigger, extras: Extras = {}): Promise<Response> {
  const sent = screen.queue.then(() => exchange($, screen, trigger, extras))
  screen.queue = sent.catch(() => undefined)
  return sent
}

async function exchange($: EngineInterface, screen: Screen, trigger: Trigger, extras: Extras): Promise<Response> {
  const { typed = '', polls = 0 } = extras
  screen.isRefreshQueued = false
  const response = await ask($, screen, trigger, typed).catch((error: unknown) => failure(screen, error))
  screen.state = response.state
  screen.mod.onState?.(response.state)
  screen.rows = response.pane?.rows ?? screen.rows
  screen.band = response.band
  screen.bandTimer?.cancel()
  if (screen.mod.hasLiveBand && screen.band !== null && polls < BAND_POLLS) {
    screen.bandTimer = $.clock.after(BAND_POLL_MS, () => void send($, screen, 'refresh', { polls: polls + 1 }))
  }
  $.ui.invalidate('ui.render')
  // It joins the queue that this is in, so it cannot be awaited here.
  if ((response.continues_with ?? null) !== null) void send($, screen, { press: response.continues_with })
  if (typeof response.fill === 'string') await fill($, screen, response.fill)
  if (typeof response.prompt === 'string') await submit($, screen, response.prompt)
  if (Array.isArray(response.editor)) await edit($, screen, response.editor)

  const { name, title } = screen.mod
  if (response.opens_pane) {
    const seat = response.takes_window === true ? ({ placement: 'full' } as const) : {}
    const opened = await $.ui.open({ id: name, title, focus: true, closeOnEscape: true, rows: PANE_ROWS, ...seat })
    screen.isPaneOpen = opened.isPlaced
    if (!opened.isPlaced) return { ...response, output: response.output ?? { text: response.pane_text ?? '', exit_code: 0 } }
  }
  // Refused unless the pane has the keyboard, and then there is nothing to move.
  if (typeof response.focus === 'string') void $.ui.focus({ requestId: name, key: response.focus })
  return response
}

async function submit($: EngineInterface, screen: Screen, text: string): Promise<void> {
  await $.ui.close({ id: screen.mod.name })
  screen.isPaneOpen = false
  // The prompt's own hook joins the queue that this is in, so it cannot be awaited here.
  void $.prompt.submit({ text, asUser: true, consent: 'Pressed Send' }).catch(() => fill($, screen, text))
}

async function edit($: EngineInterface, screen: Screen, argv: string[]): Promise<void> {
  if (!screen.hasBeenFull) {
    $.ui.toast('This Claude Code cannot open an editor from a pane.')
    return
  }
  try {
    await $.process.run(argv, { terminal: true })
  } catch (error) {
    $.ui.toast(`The editor did not start: ${messageOf(error)}`)
  }
  follow($, screen)
}

/** Puts a command into the prompt and hands the keyboard back. Words that the user has typed stay. */
async function fill($: EngineInterface, screen: Screen, text: string): Promise<void> {
  const draft = (await $.prompt.read()).text
  if (draft.trim() !== '' && draft !== screen.filled) {
    $.ui.toast('Send or clear your prompt first.')
    return
  }
  await $.ui.close({ id: screen.mod.name })
  screen.isPaneOpen = false
  screen.filled = text
  // oxlint-disable-next-line unicorn/no-array-fill-with-reference-type -- the prompt is no array
  await $.prompt.fill({ text })
}

async function ask($: EngineInterface, screen: Screen, trigger: Trigger, typed: string): Promise<Response> {
  // The id changes at /clear, and the client's folder follows Claude's `cd`.
  const session = await $.session.id()
  const root = await $.session.root()
  const { state, size, isPaneOpen } = screen
  const stdin = JSON.stringify({ session, root, state, size, is_pane_open: isPaneOpen, trigger, typed })
  const limit = typeof trigger === 'string' ? {} : { timeoutMs: COMMAND_TIMEOUT_MS }
  const ran = await $.process.run([`${$.plugin.root}/libexec/${screen.mod.name}`, 'ui'], { cwd: root, stdin, ...limit })
  if (ran.exitCode !== 0) throw new Error(ran.stderr.trim())
  return JSON.parse(ran.stdout) as Response
}

/** Shown only where the user is looking: in an open pane, or as a command's output. */
function failure(screen: Screen, error: unknown): Response {
  const text = messageOf(error)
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

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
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

/** The client hands a letter that no button has to the prompt, and the pane then loses the window. */
function drawIdleKeys($: EngineInterface, e: Surface, rows: Row[]): RenderElement {
  const { Box, Button } = $.ui.resolve(e)
  const taken = new Set(hotkeysOf(rows))
  const idle = rows.some(row => row.type === 'field') ? [] : LETTERS.filter(letter => !taken.has(letter))
  return (
    <Box display="none">
      {idle.map(letter => (
        <Button key={`idle ${letter}`} label={letter} hotkey={letter} onPress={() => undefined} />
      ))}
    </Box>
  )
}

function hotkeysOf(rows: Row[]): (string | undefined)[] {
  return rows.flatMap(row => {
    if (row.type === 'columns') return hotkeysOf([...row.left.rows, ...row.right.rows])
    return row.type === 'line' ? row.buttons.map(button => button.hotkey) : []
  })
}

function drawRows($: EngineInterface, e: Surface, screen: Screen, rows: Row[]): RenderElement {
  const { Box } = $.ui.resolve(e)
  return <Box flexDirection="column">{rows.map(row => drawRow($, e, screen, row))}</Box>
}

function drawRow($: EngineInterface, e: Surface, screen: Screen, row: Row): RenderElement {
  const { Box, Code, Input } = $.ui.resolve(e)
  switch (row.type) {
    case 'diff':
      return <Code format="diff" path={row.path} source={row.source} />
    case 'field':
      return (
        <Input
          key={row.key}
          placeholder={row.placeholder}
          onSubmit={typed => void send($, screen, { press: row.action }, { typed })}
        />
      )
    case 'columns':
      return (
        <Box columnGap={2}>
          <Box flexDirection="column" width={row.width} flexShrink={0}>
            {drawRows($, e, screen, row.left.rows)}
          </Box>
          <Box flexDirection="column" flexGrow={1}>
            {drawRows($, e, screen, row.right.rows)}
          </Box>
        </Box>
      )
    default:
      return drawLine($, e, screen, row)
  }
}

function drawLine($: EngineInterface, e: Surface, screen: Screen, line: Line): RenderElement {
  const { Box, Text } = $.ui.resolve(e)
  const { spans, buttons } = line
  if (spans.length === 0 && buttons.length === 0) return <Text> </Text>
  const gap = buttons.some(button => button.is_plain === true) ? 2 : 1
  return (
    <Box paddingLeft={line.indent} columnGap={gap} flexWrap={spans.length === 0 ? 'wrap' : 'nowrap'}>
      {spans.length > 0 && drawWords($, e, screen, line)}
      {buttons.map(button => drawButton($, e, screen, button))}
    </Box>
  )
}

/** A Text cannot hold a Button, so a line is drawn in pieces up to its last link. Only the rest is cut. */
function drawWords($: EngineInterface, e: Surface, screen: Screen, line: Line): RenderElement {
  const { Box, Text } = $.ui.resolve(e)
  const words = line.spans.map(span => <Text {...STYLES[span.tone]}>{span.text}</Text>)
  const end = line.spans.map(span => span.link !== undefined).lastIndexOf(true) + 1
  const rest = <Text wrap={line.wraps ? 'wrap' : 'truncate-end'}>{words.slice(end)}</Text>
  if (end === 0) return rest
  const piece = (span: Span, at: number): RenderElement =>
    span.link === undefined ? <Box flexShrink={0}>{words[at]}</Box> : drawButton($, e, screen, span.link, span.tone)
  return (
    <Box>
      {line.spans.slice(0, end).map(piece)}
      {rest}
    </Box>
  )
}

function drawButton($: EngineInterface, e: Surface, screen: Screen, press: Press, tone?: Tone): RenderElement {
  const { Box, Button } = $.ui.resolve(e)
  const { key, label, action, hotkey } = press
  return (
    <Box flexShrink={0}>
      <Button
        key={key}
        label={label}
        {...(hotkey === undefined ? {} : { hotkey })}
        {...(press.is_plain === true ? { plain: true } : {})}
        {...(tone === 'dim' ? { dimColor: true } : {})}
        // The press has to last until the pane opens: below 144 columns, none opens unasked.
        onPress={() => send($, screen, { press: action })}
      />
    </Box>
  )
}
