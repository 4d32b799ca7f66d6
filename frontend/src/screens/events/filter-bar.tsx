import { type ReactNode, useState } from "react";
import { Button } from "../../ui/button.tsx";
import { Select } from "../../ui/fields.tsx";
import { type Filters, SourceFilter, TextFilter, TimeFilter } from "../../ui/filters.tsx";
import { ListFilter } from "../../ui/icons.ts";
import { Picker } from "../../ui/picker.tsx";
import { RuleFilter } from "./rule-filter.tsx";
import { DELIVERY_STATUSES, EVENT_STATUSES } from "./status.tsx";

const FURTHER = [
  "rule",
  "key",
  "webhook_id",
  "type",
  "tenant",
  "on_connection",
  "delivery_status",
  "from",
  "to",
  "batch_id",
] as const;
export const EVENT_FILTERS = ["q", "source_id", "status", ...FURTHER] as const;

export function FilterBar({ filters }: { filters: Filters }): ReactNode {
  const further = FURTHER.filter((name) => filters.values[name]).length;
  const [isOpen, setOpen] = useState(further > 0);
  return (
    <search aria-label="Filter events" className="space-y-3">
      <div className="flex flex-wrap gap-2">
        <div className="grow-[4] basis-64">
          <TextFilter
            filters={filters}
            name="q"
            label="Search bodies"
            hideLabel
            placeholder="Search bodies and URLs: an order number, any text"
          />
        </div>
        <div className="min-w-0 grow basis-36">
          <SourceFilter filters={filters} />
        </div>
        <div className="grow basis-32">
          <Select
            label="Status"
            hideLabel
            blank="Any status"
            options={EVENT_STATUSES}
            value={filters.values.status ?? ""}
            onChange={(status) => filters.set({ status })}
          />
        </div>
        <Button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <ListFilter />
          More filters{further > 0 && ` (${further})`}
        </Button>
        {filters.isSet && (
          <Button kind="quiet" onClick={filters.clear}>
            Clear
          </Button>
        )}
      </div>
      {isOpen && <FurtherFilters filters={filters} />}
    </search>
  );
}

/** Undefined until a whole webhook-id has been typed, because the API would refuse a part of one. */
export function wholeWebhookId(typed: string): string | undefined {
  return /^msg_\w{28}$/i.test(typed) ? typed : undefined;
}

function FurtherFilters({ filters }: { filters: Filters }): ReactNode {
  const { on_connection: connectionId = "", delivery_status: deliveryStatus = "" } = filters.values;
  return (
    <div className="panel grid gap-3 p-4 sm:grid-cols-2 xl:grid-cols-3">
      <TextFilter filters={filters} name="key" label="Value of a search key" placeholder="Exactly as it was sent" />
      <TextFilter
        filters={filters}
        name="webhook_id"
        label="webhook-id"
        placeholder="msg_…"
        toAddress={wholeWebhookId}
      />
      <TextFilter filters={filters} name="type" label="Event type" placeholder="invoice.paid, or invoice.*" />
      <Picker
        kind="connection"
        label="Connection"
        blank="Any connection"
        value={connectionId}
        onChange={(id) => filters.set({ on_connection: id, delivery_status: id && deliveryStatus })}
      />
      <Select
        label="Delivery on that connection"
        blank="Any status"
        disabled={!connectionId}
        options={DELIVERY_STATUSES}
        value={deliveryStatus}
        onChange={(status) => filters.set({ delivery_status: status })}
      />
      <TextFilter filters={filters} name="tenant" label="Tenant" />
      <TimeFilter filters={filters} name="from" />
      <TimeFilter filters={filters} name="to" />
      <RuleFilter filters={filters} />
      {filters.values.batch_id && <TextFilter filters={filters} name="batch_id" label="Items of the batch" />}
    </div>
  );
}
