# ansible-playbook -i inventory ansible-playbook.yml
# Runs check on every host, keeps each report as reports/HOST.json, and compares them.
# Set any of these with -e, in the inventory, or per host:
#   gpudoctor           the command on the hosts (default: gpudoctor)
#   gpudoctor_options   a list, such as ["--python", "/opt/venv", "--require", "gpus>=8"]
#   gpudoctor_textfile  where a host keeps its node-exporter textfile (default: none is written)
#   gpudoctor_local     the command on this computer (default: gpudoctor)
#   gpudoctor_reports   the folder for the reports (default: ./reports)
- name: Check the GPU stack of every host
  hosts: all
  gather_facts: false
  vars:
    folder: "{{ gpudoctor_reports | default(lookup('env', 'PWD') ~ '/reports') }}"
    textfile: "{{ ['--also', 'prometheus=' ~ gpudoctor_textfile] if gpudoctor_textfile is defined else [] }}"
  tasks:
    - name: Make the folder
      ansible.builtin.file:
        path: "{{ folder }}"
        state: directory
        mode: "0755"
      delegate_to: localhost
      become: false
      run_once: true

    - name: Remove the last report, so that a dead host does not look well
      ansible.builtin.file:
        path: "{{ folder }}/{{ inventory_hostname }}.json"
        state: absent
      delegate_to: localhost
      become: false

    - name: Run check
      ansible.builtin.command:
        argv: "{{ [gpudoctor | default('gpudoctor'), 'check', '--json'] + textfile + gpudoctor_options | default([]) }}"
      register: checked
      changed_when: false
      failed_when: checked.rc not in [0, 1] or not checked.stdout

    - name: Keep the report
      ansible.builtin.copy:
        content: "{{ checked.stdout }}\n"
        dest: "{{ folder }}/{{ inventory_hostname }}.json"
        mode: "0644"
      delegate_to: localhost
      become: false

    - name: Compare the reports
      ansible.builtin.command:
        argv: ["{{ gpudoctor_local | default('gpudoctor') }}", diff, "{{ folder }}"]
      register: compared
      changed_when: false
      when: ansible_play_hosts | length > 1
      delegate_to: localhost
      become: false
      run_once: true

    - name: Show the odd ones out
      ansible.builtin.debug:
        var: compared.stdout_lines
      when: ansible_play_hosts | length > 1
      run_once: true
