import type { Socket } from 'node:net';
import { finished } from 'node:stream';
import { codeOf } from '../../workspace/errors';

type Written = (error?: Error | null) => void;

const patient = new WeakSet<Socket>();

/**
 * A server may refuse a request and close before it has read the body. The next write then fails, and Node would destroy
 * the socket with the answer still unread in it. So that failure is kept back until reading has ended, which it soon does
 * on a closed connection. Node has no option for this, so the two methods through which any stream writes are wrapped.
 */
export function readPastWriteErrors(socket: Socket): void {
  if (patient.has(socket)) return;
  patient.add(socket);
  const deferring =
    (written: Written): Written =>
    (error) => {
      if (['EPIPE', 'ECONNRESET'].includes(codeOf(error)) && socket.readable)
        finished(socket, { writable: false }, () => written(error));
      else written(error);
    };
  const write = socket._write.bind(socket);
  const writeMany = socket._writev?.bind(socket);
  socket._write = (chunk, encoding, written) => write(chunk, encoding, deferring(written));
  if (writeMany) socket._writev = (chunks, written) => writeMany(chunks, deferring(written));
}
