-- The columns that Chainlit's data layer writes during a turn. Its package ships no schema.
-- With primary keys only, a write here costs no more than it would on a full schema.
CREATE TABLE "Thread" (
    id text PRIMARY KEY,
    name text,
    "userId" text,
    tags text[],
    metadata jsonb,
    "updatedAt" timestamp
);

CREATE TABLE "Step" (
    id text PRIMARY KEY,
    "threadId" text,
    "parentId" text,
    name text,
    type text,
    input text,
    output text,
    metadata jsonb,
    "startTime" timestamp,
    "endTime" timestamp,
    "showInput" text,
    "isError" boolean
);
