import { Link, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { path } from "../../api/routes.ts";
import type { Project } from "../../api/types.ts";
import { ConfirmButton, DialogButton } from "../../ui/action-button.tsx";
import { Plus } from "../../ui/icons.ts";
import { NameDialog, RenameDialog } from "../../ui/name-dialog.tsx";
import { Page } from "../../ui/page.tsx";
import { byId, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Wrapped } from "../../ui/wrapped.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";

export function Projects(): ReactNode {
  const { api, organisation } = useWorkspace();
  const create = (close: () => void): ReactNode => (
    <NameDialog
      title="New project"
      submit="Create project"
      close={close}
      run={(name) => api.send("POST", "/projects", { name })}
    />
  );
  return (
    <Page
      title="Projects"
      about="Each has its own sources, destinations and events."
      isNarrow
      actions={
        <DialogButton kind="primary" dialog={create}>
          <Plus />
          New project
        </DialogButton>
      }
    >
      <Table
        label="Projects"
        rows={organisation.projects}
        rowKey={byId}
        columns={[
          {
            header: "Name",
            grows: true,
            cell: ({ id, name }) => (
              <Wrapped>
                <Link to="/" search={{ project: id }} className="font-medium hover:underline">
                  {name}
                </Link>
              </Wrapped>
            ),
          },
          { header: "ID", isMinor: true, cell: ({ id }) => <code className="select-all text-muted">{id}</code> },
          { header: "Created", isMinor: true, cell: (project) => <Time at={project.created_at} format="date" /> },
          { header: "Actions", isActions: true, cell: (project) => <ProjectButtons project={project} /> },
        ]}
      />
    </Page>
  );
}

function ProjectButtons({ project }: { project: Project }): ReactNode {
  const { api, organisation, project: current } = useWorkspace();
  const navigate = useNavigate();
  const route = path("/projects/{id}", project.id);
  const other = organisation.projects.find(({ id }) => id !== project.id);
  async function remove(): Promise<void> {
    await api.send("DELETE", route);
    if (project.id === current?.id) await navigate({ to: "/projects", search: { project: other?.id }, replace: true });
  }
  return (
    <>
      <DialogButton kind="quiet" dialog={(close) => <RenameDialog kind="project" route={route} close={close} />}>
        Rename
      </DialogButton>
      {other && (
        <ConfirmButton
          kind="quiet"
          question={`Delete ${project.name}?`}
          consequence="It must be empty: delete its sources and destinations first."
          confirm="Delete project"
          done="Deleted."
          run={remove}
        >
          Delete
        </ConfirmButton>
      )}
    </>
  );
}
