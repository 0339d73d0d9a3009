/** The entry point of the thread that counts. */
import { analyst } from '../inspection/analyst';
import { serve } from '../threads/serve';

serve(analyst);
