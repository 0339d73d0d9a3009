import { Button, LinkButton } from '../controls/controls';
import { act } from '../shared/host';

/** The three ways in, which the walkthrough and the README offer too. None needs a key. */
export function Welcome() {
  return (
    <div class="welcome">
      <Button onClick={() => act('readAgentLogs')}>See where my agent’s tokens went</Button>
      <p class="muted">Reads the logs of Claude Code, Codex and others in your home folder. Nothing is sent.</p>
      <Button onClick={() => act('inspect')}>Inspect this workspace’s prompt</Button>
      <p class="muted">See the prompt before it is sent, layer by layer.</p>
      <Button onClick={() => act('bringRequest')}>Capture or paste a request</Button>
      <p class="muted">
        Nothing to open? <LinkButton onClick={() => act('openSample')}>Open a sample chat</LinkButton>
      </p>
    </div>
  );
}
