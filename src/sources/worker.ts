/** The entry point of the thread that counts. */
import { serve } from '../threads/serve';
import { analyst } from './analyst';

serve(analyst);
