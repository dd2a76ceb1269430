export const REVIEWS_STEP = `SELECT 1;`;
