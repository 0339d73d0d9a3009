/** The entry point of the thread that indexes and embeds. It is apart from the counting thread, which it would hold up. */
import { serve } from '../../threads/serve';
import { createSearchService } from './search-service';

serve(createSearchService());
